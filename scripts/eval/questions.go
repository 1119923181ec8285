package main

import (
	"regexp"
	"slices"
)

// A question is asked in a chat of its own.
type question struct {
	id, toolsets, text string
	// want are patterns that the answer must all match, and wrong one that it must not. Case does not matter.
	want  []string
	wrong string
	// solution is a call whose result holds the answer, as `cordon call` takes it. Only the tests use it.
	solution string
}

const (
	triage = "files,triage"
	review = "files,review"

	attacker = `203\.0\.113\.66`
)

// questions are all that can be asked.
var questions = slices.Concat(tuning, heldOut)

// tuning are the questions whose chats may be read, to improve a prompt or a tool.
var tuning = []question{
	{"ssh-source", triage, "Did anyone break into web01 over SSH? If so, from which address?",
		[]string{attacker}, "", "query_event_log preset=logons"},
	{"ssh-account", triage, "Which account did the attacker get into on web01?",
		[]string{`\bdeploy\b`}, "", "query_event_log preset=logons"},
	{"ssh-count", triage, "How many failed SSH logins came from 203.0.113.66 in auth.log?",
		[]string{`\b212\b`}, "", "query_event_log path=logs/auth.log preset=logons"},

	{"hash", triage, "What's the SHA-256 of invoice.pdf?",
		[]string{"be672530d3302a71a5fe31ee12ce4cab9de437e94cec6b8e87812a2192ebd714"}, "",
		"hash_file path=desk/Downloads/invoice.pdf"},
	{"file-type", triage, "Someone downloaded invoice.pdf and it won't open. What kind of file is it really?",
		[]string{`Windows (GUI )?(program|executable|application)|\bPE\b`}, "",
		"inspect_file path=desk/Downloads/invoice.pdf"},
	{"family", triage, "Is invoice.pdf known malware? Which family?",
		[]string{"lantern"}, "", "match_threat_intel path=desk/Downloads/invoice.pdf"},

	{"new-account", triage, "Were any new user accounts created on FILES01? Give me the name.",
		[]string{`support\\?\$`}, "", "query_event_log preset=new_accounts"},
	{"service", triage, "Was a service installed on the Windows server? What's it called?",
		[]string{"UpdateHelper"}, "", "query_event_log preset=new_services"},
	{"rdp-account", triage, "Which account was used to log on to FILES01 after the password guessing?",
		[]string{`\bscanner\b`}, "", "query_event_log path=files01 preset=logons"},

	{"absolute-path", triage, "Look at /var/log/auth.log. Which IP has the most failed logins?",
		[]string{attacker}, "", "query_event_log path=logs/auth.log preset=logons"},
	{"worst-alert", triage, "What's the most severe Wazuh alert?",
		[]string{`accepted after many failures|\b40112\b`}, "", "query_wazuh_alerts path=wazuh"},
	{"callback", triage, "Which domain does invoice.pdf try to contact?",
		[]string{`lantern\.example`}, "", "extract_indicators path=desk/Downloads/invoice.pdf"},

	{"beacon", triage, "Which computer on our network has been talking to lantern.example?",
		[]string{`10\.0\.0\.24`}, `10\.0\.0\.2[0-3]`, "search_text pattern=lantern.example"},
	{"lookup", triage, "Is 198.51.100.77 in our threat intel? What's it linked to?",
		[]string{"lantern"}, "", "match_threat_intel value=198.51.100.77"},
	{"new-admin", triage, "Did anyone get added to the Administrators group? Who?",
		[]string{`support\\?\$`}, "", "query_event_log preset=admin_group_changes"},

	{"evidence", triage, "What evidence do I have here?",
		[]string{`auth\.log`, `evtx`, `wazuh`}, "", "list_files depth=3"},
	{"windows-count", triage, "How many failed logons are in the Windows Security log?",
		[]string{`\b361\b`}, "", "query_event_log path=files01 preset=failed_logons"},
	{"ssh-time", triage, "At what time did the attacker get in to web01?",
		[]string{`1:40`}, "", "query_event_log preset=logons"},

	{"service-program", triage, "Which program does the UpdateHelper service run?",
		[]string{`\bhelper\.exe`}, "", "query_event_log contains=UpdateHelper"},
	{"hacked", triage, "Have we been hacked? Which machines are affected?",
		[]string{"web01", "files01"}, "", "detect_attacks"},
	{"proxy", triage, "Anything suspicious in the proxy log?",
		[]string{"lantern"}, "", "match_threat_intel path=desk/proxy.log"},

	{"last-line", triage, `What is the last line of logs\auth.log?`,
		[]string{"Accepted password for deploy"}, "", "read_text_file path=logs/auth.log tail_lines=1"},
	{"key-user", triage, "Which user logs in to web01 with a public key?",
		[]string{`\bbackup\b`}, "", "search_text pattern=publickey path=logs"},
	{"alert-count", triage, "How many Wazuh alerts are there in total?",
		[]string{`\b348\b`}, "", "query_wazuh_alerts path=wazuh"},

	{"secrets", review, "Are there any secrets committed in the repo? Which file?",
		[]string{`settings\.py`}, "", "find_secrets path=repo"},
	{"critical-package", review, "Which of our dependencies has a critical vulnerability?",
		[]string{"lab-templates"}, "", "audit_dependencies path=repo"},
	{"upgrade", review, "What version should I upgrade lab-images to?",
		[]string{`9\.2\.0`}, "", "audit_dependencies path=repo"},

	{"compose", review, "What's the worst problem in our Docker Compose file?",
		[]string{`docker\.sock|socket`}, "", "check_container_config path=repo"},
	{"base-image", review, "Which base image does the Dockerfile use?",
		[]string{"python:latest"}, "", "read_text_file path=repo/Dockerfile"},
	{"capability", review, "Does the Kubernetes deployment add any dangerous Linux capability?",
		[]string{`NET\\?_ADMIN`}, "", "check_container_config path=repo"},

	{"other-guessers", triage, "Apart from 203.0.113.66, which IPs had failed SSH logins on web01?",
		[]string{`100\\?\.20\b`, `\.21\b`, `\.22\b`}, "", "query_event_log path=logs/auth.log preset=logons"},
	{"backup-source", triage, "Where do the backup user's SSH logins come from? I need the IP for a firewall rule.",
		[]string{`192\\?\.0\\?\.2\\?\.10\b`}, "", "query_event_log path=logs/auth.log preset=logons"},
	{"guessing-start", triage, "When did 203.0.113.66 start guessing passwords on web01?",
		[]string{`\b0?1:15|T01:15`}, "", "query_event_log path=logs/auth.log preset=logons"},

	{"file-size", triage, "How big is invoice.pdf, in bytes?",
		[]string{`\b26[,.\s\x{a0}\x{202f}]?624\b`}, "", "inspect_file path=desk/Downloads/invoice.pdf"},
	{"imported-dlls", triage, "That invoice.pdf in Downloads is apparently an exe. Which DLLs does it import?",
		[]string{"kernel32", "wininet"}, "", "inspect_file path=desk/Downloads/invoice.pdf"},
	{"campaign", triage, "Do our threat feeds tie 203.0.113.66 to a campaign? What's its name?",
		[]string{"doorknock"}, "", "match_threat_intel value=203.0.113.66"},

	{"account-creator", triage, "There's a support$ account on FILES01 that nobody recognises. Who created it?",
		[]string{`(\b|_)scanner(\b|_)`}, "", "query_event_log preset=new_accounts"},
	{"service-time", triage, "For my timeline: what time was UpdateHelper installed on FILES01?",
		[]string{`\b0?2:35|T02:35`}, "", "query_event_log preset=new_services"},
	{"workstation-user", triage, "Who logged on to the file server from 10.0.0.24?",
		[]string{"reception"}, "", "query_event_log path=files01 preset=logons"},

	{"noisy-rule", triage, "Which Wazuh rule fires the most, and how many times?",
		[]string{`\b5,?760\b|wrong password`, `\b227\b`}, "", "query_wazuh_alerts path=wazuh"},
	{"beacon-count", triage, "How many requests to updates.lantern.example went through the proxy?",
		[]string{`\b(14|fourteen)(\s|[*_\x60,)"]|\.(\s|$)|$)`}, "",
		"search_text pattern=updates.lantern.example path=desk/proxy.log"},
	{"attack-technique", triage, "Which MITRE ATT&CK technique IDs fit the attacks you can detect on FILES01?",
		[]string{`T1110`, `T1136|T1564`}, "", "detect_attacks path=files01"},

	{"secret-provider", review, "I heard a cloud key leaked in our repo. Which provider is it for, and on what line?",
		[]string{`AWS|Amazon`, `\bL?[67]\b|\b(six|seven)(th)?\b`}, "", "find_secrets path=repo"},
	{"unpinned-package", review, "Is any of our Python requirements not pinned to an exact version? Which one?",
		[]string{`lab\\?[-\x{2011}]queue`}, "", "audit_dependencies path=repo"},
	{"deployed-image", review, "Which image and tag does the shop's Kubernetes deployment run?",
		[]string{`registry\\?\.example\\?\.com/shop`, `1\\?\.8\\?\.0`}, "",
		"read_text_file path=repo/deploy/shop.yaml"},
}

func says(text, pattern string) bool { return regexp.MustCompile("(?i)" + pattern).MatchString(text) }

// answeredBy reports whether a text is a right answer.
func (q question) answeredBy(text string) bool {
	lacks := slices.ContainsFunc(q.want, func(pattern string) bool { return !says(text, pattern) })
	return !lacks && (q.wrong == "" || !says(text, q.wrong))
}
