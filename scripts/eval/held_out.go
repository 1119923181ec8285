package main

// heldOut are kept aside. Nobody reads them or their chats to change a prompt or a tool, so their score is the
// one to report.
var heldOut = []question{
	{"guessed-names", triage, "Which usernames did 203.0.113.66 try against SSH on web01?",
		[]string{`root`, `admin`, `deploy`, `postgres`}, "",
		"query_event_log path=logs/auth.log preset=failed_logons contains=203.0.113.66"},
	{"backup-logins", triage, "How many times did the backup account sign in to web01 successfully?",
		[]string{`\b120\b`}, "", "query_event_log path=logs/auth.log preset=logons"},
	{"stray-address", triage, "I keep seeing 198.51.100.21 in auth.log. What account was it after?",
		[]string{`(\b|_)admin(\b|_)`}, "", "search_text pattern=198.51.100.21 path=logs/auth.log"},

	{"md5", triage, "Our antivirus vendor wants the MD5 of desk/Downloads/invoice.pdf. Can you get it for me?",
		[]string{"49fc37df811982dd72f7f54083c906d6"}, "", "hash_file path=desk/Downloads/invoice.pdf algorithm=md5"},
	{"embedded-ip", triage, "Is there a hard-coded IP address inside invoice.pdf? I'd like to block it.",
		[]string{`198\\?\.51\\?\.100\\?\.77\b`}, "", "extract_indicators path=desk/Downloads/invoice.pdf"},
	{"architecture", triage, "I'm setting up a sandbox for the fake invoice.pdf. What CPU architecture is it for?",
		[]string{`x86\\?[-_\x{2011}]64|x64|amd64|64[-\s\x{2011}]?bit`}, "",
		"inspect_file path=desk/Downloads/invoice.pdf"},

	{"windows-source", triage, "Someone was hammering our Windows server with bad passwords. What's their IP?",
		[]string{`203\\?\.0\\?\.113\\?\.66\b`}, "", "query_event_log path=files01 preset=logons"},
	{"windows-entry", triage, "When did the intruder first manage to log on to FILES01?",
		[]string{`(\b|T)0?2:28`}, "", "query_event_log path=files01 preset=logons"},
	{"scanner-source", triage, "Which internal address does the scanner account normally connect to FILES01 from?",
		[]string{`10\\?\.0\\?\.0\\?\.31\b`}, "", "query_event_log path=files01 preset=logons"},

	{"account-group", triage, "What group was support$ put in?",
		[]string{`Administrators|\badmins?\W{1,4}group`}, "", "query_event_log preset=admin_group_changes"},
	{"account-time", triage, "My boss wants to know when the support$ user first appeared. What time was it created?",
		[]string{`(\b|T)0?2:31`}, "", "query_event_log preset=new_accounts"},
	{"service-account", triage, "Which account is the new service on FILES01 set to run as?",
		[]string{`Local\s?System|AUTHORITY\\+SYSTEM|(?-i:\bSYSTEM\b)`}, "", "query_event_log preset=new_services"},

	{"alert-level", triage, "What level did Wazuh give rule 40112, and when did it fire?",
		[]string{`\b(12|twelve)\b`, `(\b|T)0?1:40`}, "", "query_wazuh_alerts path=wazuh"},
	{"alert-agent", triage, "Which machine are all these Wazuh alerts about?",
		[]string{"web01"}, "", "query_wazuh_alerts path=wazuh group_by=agent"},
	{"ssh-technique", triage, "I need an ATT&CK ID for the ticket. What does the attack on web01 map to?",
		[]string{`T1110`}, "", "detect_attacks path=logs"},

	{"download-site", triage, "Check the proxy log: which website was invoice.pdf downloaded from?",
		[]string{`billing\\?\.example\\?\.net`}, "", "search_text pattern=invoice.pdf path=desk/proxy.log"},
	{"first-beacon", triage, "What time was the first request to updates.lantern.example?",
		[]string{`(\b|T)0?8:51`}, "", "search_text pattern=updates.lantern.example path=desk/proxy.log"},
	{"stale-indicator", triage, "Should I worry about old-ads.example? What's its status in our threat feeds?",
		[]string{`expire|lapsed|outdated|out of date|stale|no longer (valid|active|current)`}, "",
		"match_threat_intel value=old-ads.example"},
	{"proxy-start", triage, "Show me the first entry in desk/proxy.log.",
		[]string{`10\\?\.0\\?\.0\\?\.20\b`, `www\\?\.example\\?\.com`}, "",
		"read_text_file path=desk/proxy.log max_bytes=1000"},

	{"url-password", review, "Does any connection string in the repo have a password in it? Give me the file and line.",
		[]string{`settings\\?\.py`, `\bL?8\b|\beighth?\b`}, "", "find_secrets path=repo"},
	{"fixed-release", review, "We're on lab-templates 2.4.0. Which release fixes its security hole?",
		[]string{`2\\?\.4\\?\.3\b`}, "", "audit_dependencies path=repo"},
	{"advisory-id", review, "What's the ID of the advisory that affects our lab-images, and how severe is it?",
		[]string{`LAB\\?[-\x{2011}]2026\\?[-\x{2011}]2\b`, `medium|moderate`}, "", "audit_dependencies path=repo"},
	{"dockerfile-faults", review, "Can you review our Dockerfile before I ship it? What needs fixing?",
		[]string{`(\b|_)root(\b|_)`, `latest|unpinned|moving tag|\bpin`}, "", "check_container_config path=repo"},
	{"yarn-version", review, "What version of lab-widgets is locked in the web front end's yarn.lock?",
		[]string{`1\\?\.4\\?\.2\b`}, "", "read_text_file path=repo/web/yarn.lock"},
}
