package demo

func init() { scenes = append(scenes, scene{10, investigate}, scene{100, auditTrail}) }

func investigate(s *stage) {
	s.say("An MCP client starts `cordon serve --root LAB`. Each module is compiled on its first use.")
	s.serve(nil, []string{"--root", s.lab}, func(call caller) {
		call("list_files", args{"glob": "auth.log"}, "logs/auth.log")
		s.say("Who is guessing passwords, and did they get in?")
		call("search_text", args{"path": "logs/auth.log", "pattern": `Failed password for .* from (\S+)`, "group_by": "1"}, "212 | 203.0.113.66")
		call("read_text_file", args{"path": "logs/auth.log", "tail_lines": "2"}, "Accepted password for deploy from 203.0.113.66")
		s.say("Hash the evidence.")
		call("hash_file", args{"path": "logs/auth.log"}, `"sha256"`)
		s.say("A path outside the root is refused.")
		call("read_text_file", args{"path": "../state/data/audit.jsonl"}, "outside the allowed roots")
	})
}

func auditTrail(s *stage) {
	s.say("Every attempt is in the audit log, and each record holds the hash of the one before.")
	s.run("denied", "audit", "tail")
	s.run("", "audit", "verify")
}
