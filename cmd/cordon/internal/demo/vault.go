package demo

import (
	"crypto/rand"
	"strings"
)

func init() { scenes = append(scenes, scene{90, keepASecret}) }

func keepASecret(s *stage) {
	s.say("An agent gets its own token, and keeps a note in the encrypted vault.")
	printed := strings.Fields(s.run("cordon_", "agent", "add", "analyst"))
	if s.err != nil {
		return
	}
	token := printed[len(printed)-1]
	s.serve([]string{"ZTMCP_MASTER_PASSWORD=" + rand.Text()}, nil, func(call caller) {
		const note = "deploy was reached from 203.0.113.66; tell nobody yet"
		call("secure_store", args{"key": "case-note", "value": note, "expires_at": "7d", "access_token": token}, `"stored":true`)
		call("secure_retrieve", args{"key": "case-note", "access_token": token}, note)
		s.say("A guessed token is rejected.")
		call("secure_retrieve", args{"key": "case-note", "access_token": "letmein"}, "denied: the access token is not valid")
	})
}
