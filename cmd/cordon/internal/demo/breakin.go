package demo

func init() { scenes = append(scenes, scene{20, breakIn}) }

func breakIn(s *stage) {
	s.say("Look for attacks in every log, with the built-in Sigma rules.")
	s.serve(nil, []string{"--root", s.lab, "--toolsets", "triage,cases"}, func(call caller) {
		call("detect_attacks", args{"min_level": "high"}, "files01/Security.evtx#421")
		s.say("Keep the rows' refs in a case. Cordon copies the records itself, so none can be made up.")
		call("case_add", args{
			"case": "break-in", "note": "203.0.113.66 guessed its way into web01 and FILES01",
			"refs": "logs/auth.log#348,files01/Security.evtx#421,files01/Security.evtx#424",
		}, `"evidence_added":3`)
		call("case_show", args{"case": "break-in"}, "Hidden account")
	})
	s.say("Check the evidence against its files. `cordon case export` would now write the report.")
	s.run("Intact. Pieces of evidence: 3", "case", "verify", "break-in")
}
