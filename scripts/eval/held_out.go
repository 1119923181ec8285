package main

// heldOut are kept aside. Nobody reads them or their chats to change a prompt or a tool, so their score is the
// one to report.
var heldOut = []question{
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
