package demo

import "cordon/hostfuncs/semgrep"

func init() { scenes = append(scenes, scene{40, scanCode}) }

func scanCode(s *stage) {
	if _, err := semgrep.Find(""); err != nil {
		s.say("run_semgrep is left out: Semgrep is not installed (pipx install semgrep).")
		return
	}
	s.say("Scan the shop's code. Neither its .semgrepignore nor its nosemgrep comment hides anything.")
	s.serve(nil, []string{"--root", s.lab}, func(call caller) {
		call("run_semgrep", args{"path": "shop"}, `"rule":"python-command-injection"`)
	})
}
