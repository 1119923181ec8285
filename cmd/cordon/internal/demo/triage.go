package demo

func init() { scenes = append(scenes, scene{30, triage}) }

func triage(s *stage) {
	s.say("Did the same address reach the Windows server? The triage tools digest its event log.")
	s.serve(nil, []string{"--root", s.lab, "--toolsets", "triage"}, func(call caller) {
		call("query_event_log", args{"path": "files01", "where": "IpAddress=203.0.113.66", "group_by": "EventID,TargetUserName,LogonType"}, `"4624","scanner","10 (remote desktop)"`)
		s.say("Is this download what its name says?")
		call("inspect_file", args{"path": "desk/Downloads/invoice.pdf"}, "named .pdf, but the content is: Windows program")
	})
}
