package logs

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"cordon/modules/internal/wazuh"
)

// The formats that come as JSON or as a table, and are told apart by their fields.
var catalog = []*Format{CloudTrail, Microsoft365, EntraSignIn, EntraAudit, Suricata, Wazuh, Journald, Zeek}

// CloudTrail is AWS's record of API calls. Its host is the account.
var CloudTrail = &Format{
	Name: "cloudtrail", marks: marks("eventName", "eventSource", "eventTime"), time: first("eventTime"),
	Event:   fields("eventSource,eventName"),
	Columns: fields("eventName,user,source,awsRegion,errorCode"),
	Session: fields("userIdentity.accessKeyId,userIdentity.arn"),
	mapped: fieldMap{
		"host": first("recipientAccountId,userIdentity.accountId"),
		"user": first("userIdentity.userName,userIdentity.sessionContext.sessionIssuer.userName,userIdentity.arn," +
			"userIdentity.invokedBy,userIdentity.type"),
		"source": address("sourceIPAddress"), "agent": first("userAgent"),
		"outcome": func(e *Entry) string { return cmp.Or(consoleOutcome(e), verdict(awsError(e) == "")) },
	},
	isLogon: is("eventName", "ConsoleLogin"),
}

var (
	consoleOutcome = outcome("responseElements.ConsoleLogin", "success", "failure")
	awsError       = first("errorCode,errorMessage")
)

// Microsoft365 is the unified audit log.
var Microsoft365 = &Format{
	Name: "microsoft365", marks: marks("Operation", "Workload,RecordType", "CreationTime"),
	time: first("CreationTime"), utc: true,
	Event:   fields("Workload,Operation"),
	Columns: fields("Operation,user,source,outcome,ObjectId"),
	Session: fields("SessionId,AppAccessContext.AADSessionId,UserId"),
	mapped: fieldMap{
		"user": first("UserId,UserIds"), "source": address("ClientIP,ClientIPAddress,ActorIpAddress"),
		"agent": first("UserAgent,ClientInfoString"), "outcome": microsoft365Outcome,
	},
	isLogon: is("Operation", "UserLoggedIn", "UserLoginFailed"),
}

var (
	isFailedLogin = is("Operation", "UserLoginFailed")
	isLogin       = is("Operation", "UserLoggedIn")
	logonError    = first("LogonError")
	resultStatus  = outcome("ResultStatus", "succeeded,success,true,partiallysucceeded", "failed,failure,false")
)

// microsoft365Outcome does not trust ResultStatus for a logon, where it is about the HTTP request.
func microsoft365Outcome(e *Entry) string {
	switch problem := logonError(e); {
	case isFailedLogin(e), problem != "" && problem != "None":
		return Failure
	case isLogin(e):
		return cmp.Or(resultStatus(e), Success)
	}
	return resultStatus(e)
}

// EntraSignIn is Entra ID's sign-ins, from Graph, the portal, Azure Monitor or Log Analytics.
var EntraSignIn = &Format{
	Name:  "entra-signin",
	marks: []getter{entraUser, entraApp, entraOutcome},
	time:  first("createdDateTime,properties.createdDateTime,time,TimeGenerated,CreatedDateTime,Date (UTC)"), utc: true,
	Event:   fields("application,outcome"),
	Columns: fields("user,source,outcome,application,reason"),
	Session: fields("sessionId,properties.sessionId,correlationId,user"),
	mapped: fieldMap{
		"user": entraUser, "application": entraApp,
		"host":    first("deviceDetail.displayName,properties.deviceDetail.displayName"),
		"source":  address("ipAddress,properties.ipAddress,callerIpAddress,IPAddress,IP address"),
		"agent":   first("userAgent,properties.userAgent,UserAgent,User agent"),
		"reason":  first("status.failureReason,properties.status.failureReason,ResultDescription,Failure reason"),
		"outcome": entraOutcome,
	},
	isLogon: hasOutcome,
}

var (
	entraUser = first("userPrincipalName,properties.userPrincipalName,UserPrincipalName,Username," +
		"servicePrincipalName,properties.servicePrincipalName")
	entraApp = first("appDisplayName,properties.appDisplayName,AppDisplayName,Application,appId,properties.appId," +
		"createdDateTime,properties.createdDateTime")
	entraCode = first("status.errorCode,properties.status.errorCode,Status.ErrorCode,ResultType,resultType," +
		"Sign-in error code")
	entraStatus = outcome("Status", "success", "failure")
	// entraPrompts are the codes of a sign-in that goes on after a question: stay signed in, a second factor, consent.
	entraPrompts = strings.Fields("16000 16001 16003 50058 50072 50074 50076 50079 50097 50125 50127 50140 50158 " +
		"50199 65001 70043 70044 81010 81012")
	isInterrupted = is("Status", "Interrupted")
)

func entraOutcome(e *Entry) string {
	switch code := entraCode(e); {
	case slices.Contains(entraPrompts, code), isInterrupted(e):
		return Interrupted
	case code != "":
		return verdict(code == "0")
	}
	return entraStatus(e)
}

// EntraAudit is Entra ID's changes to the directory.
var EntraAudit = &Format{
	Name: "entra-audit", marks: []getter{entraActivity}, utc: true,
	time:    first("activityDateTime,properties.activityDateTime,time,ActivityDateTime,TimeGenerated"),
	Event:   fields("category,activity"),
	Columns: fields("activity,user,source,outcome,target"),
	Session: fields("correlationId,user"),
	mapped: fieldMap{
		"activity": entraActivity,
		"user": first("initiatedBy.user.userPrincipalName,properties.initiatedBy.user.userPrincipalName," +
			"initiatedBy.app.displayName,properties.initiatedBy.app.displayName"),
		"source": address("initiatedBy.user.ipAddress,properties.initiatedBy.user.ipAddress,callerIpAddress"),
		"target": first("targetResources.userPrincipalName,targetResources.displayName," +
			"properties.targetResources.userPrincipalName,properties.targetResources.displayName"),
		"outcome": outcome("result,properties.result,Result", "success", "failure,timeout"),
	},
}

var entraActivity = first("activityDisplayName,properties.activityDisplayName,ActivityDisplayName")

// Suricata is its EVE log.
var Suricata = &Format{
	Name: "suricata", marks: marks("event_type", "timestamp", "flow_id,src_ip,stats.uptime"), time: first("timestamp"),
	Event:   fields("event_type,alert.signature"),
	Columns: fields("event_type,source,dest_ip,dest_port,message"),
	Session: fields("flow_id"),
	mapped: fieldMap{
		"source": address("src_ip"), "method": first("http.http_method"), "url": decoded(first("http.url")),
		"status": first("http.status"), "agent": first("http.http_user_agent"),
		"message": first("alert.signature,dns.rrname,dns.queries.rrname,tls.sni,http.url,fileinfo.filename,app_proto"),
	},
}

// Wazuh is its alerts and archives: version 4's fields, and version 5's, which answer to the older names too.
var Wazuh = &Format{
	Name: "wazuh", time: first("timestamp,@timestamp"),
	marks: marks("rule.id,wazuh.rule.id,wazuh.agent.id,decoder.name,manager.name",
		"rule.level,wazuh.rule.level,wazuh.rule.title,agent.id,wazuh.agent.id,wazuh.agent.name"),
	Event:   fields("rule.id,rule.description"),
	Columns: fields("rule.level,rule.description,host,user,source"),
	mapped: fieldMap{
		"rule.id": first("wazuh.rule.id"), "rule.level": first("wazuh.rule.level"),
		"rule.description": first("wazuh.rule.description,wazuh.rule.title,wazuh.rule.name"),
		"agent.id":         first("wazuh.agent.id"), "agent.name": first("wazuh.agent.name"),
		"agent.ip": first("wazuh.agent.ip,wazuh.agent.host.ip"),
		"host":     first("agent.name,wazuh.agent.name,host.name"),
		"user":     first(wazuh.User), "source": address(wazuh.Source), "message": first(wazuh.Message),
		"program": first("predecoder.program_name,process.name"), "url": decoded(first("data.url,url.original")),
		"outcome": wazuhOutcome,
	},
	isLogon: func(e *Entry) bool { return isWazuhSuccess(e) || isWazuhFailure(e) || isAuthentication(e) },
}

var (
	// The group authentication_failures is left out: its alerts sum up others.
	isWazuhFailure   = is("rule.groups", "authentication_failed", "invalid_login")
	isWazuhSuccess   = is("rule.groups", "authentication_success")
	isAuthentication = is("event.category", "authentication")
	eventOutcome     = outcome("event.outcome", "success", "failure")
)

func wazuhOutcome(e *Entry) string {
	if succeeded := isWazuhSuccess(e); succeeded || isWazuhFailure(e) {
		return verdict(succeeded)
	}
	return eventOutcome(e)
}

// Journald is what journalctl -o json writes.
var Journald = &Format{
	Name: "journald", marks: marks("__REALTIME_TIMESTAMP"), time: first("__REALTIME_TIMESTAMP"),
	Event: Syslog.Event, Columns: Syslog.Columns, Session: Syslog.Session,
	mapped: withLogins(fieldMap{
		"host": first("_HOSTNAME"), "program": first("SYSLOG_IDENTIFIER,_COMM"), "pid": first("_PID,SYSLOG_PID"),
		"message": journalMessage,
	}),
	isLogon: hasOutcome,
}

var journalText = fields("MESSAGE")[0]

// journalMessage reads a message with a control character in it too, which is written as a list of bytes.
func journalMessage(e *Entry) string {
	values := e.Own(journalText)
	var text []byte
	for _, value := range values {
		b, err := strconv.ParseUint(value, 10, 8)
		if err != nil || len(values) == 1 {
			return value
		}
		text = append(text, byte(b))
	}
	return string(text)
}

// Zeek is its logs, as text or JSON. The field _path says which one: conn, dns, http...
var Zeek = &Format{
	Name: "zeek", marks: marks("ts", "uid,id.orig_h,fuid,_path,uids"), time: first("ts"),
	Event:   fields("_path,service"),
	Columns: fields("_path,source,id.resp_h,id.resp_p,message"),
	Session: fields("uid"),
	mapped: fieldMap{
		"_path": zeekStream, "source": address("id.orig_h,src"), "user": first("username,client"),
		"url": decoded(first("uri")), "status": first("status_code"), "agent": first("user_agent"),
		"message": first("msg,query,uri,server_name,filename,operation,path,name,conn_state"),
		"outcome": zeekOutcome,
	},
	isLogon: func(e *Entry) bool { return hasOutcome(e) && !isServiceTicket(e) },
}

var (
	zeekResult      = outcome("auth_success,success", "t,true", "f,false")
	isServiceTicket = is("request_type", "TGS")
	// Every Kerberos client first asks with no password, and is told that one is needed.
	isFirstRequest = is("error_msg", "KDC_ERR_PREAUTH_REQUIRED", "NEEDED_PREAUTH", "KRB_ERR_RESPONSE_TOO_BIG")
)

func zeekOutcome(e *Entry) string {
	if isFirstRequest(e) {
		return Interrupted
	}
	return zeekResult(e)
}

// zeekStream goes by the file's name, such as conn.00:00:00-01:00:00.log.gz, unless its header has said.
func zeekStream(e *Entry) string {
	name, _, _ := strings.Cut(path.Base(e.Place.Path), ".")
	return cmp.Or(e.stream, name)
}

var unknownEvent = fields("file,event")

// unknownFields maps the usual names in JSON and tables of no known format.
var unknownFields = fieldMap{
	"host": first("hostname,host.name,Hostname,HostName,Host,computer,Computer,ComputerName,server"),
	"user": first("username,user.name,user_name,userName,UserName,User,account,actor.alternateId,actor"),
	"source": address("src_ip,source.ip,client.ip,client_ip,clientIp,ClientIP,remote_addr,remote_ip,source_ip," +
		"sourceIp,srcip,src,ip,ip_address,ipAddress,client.ipAddress"),
	"outcome": outcome("event.outcome,outcome.result,result", "success,succeeded,ok", "failure,failed,fail,denied"),
	"event":   first("event.action,eventType,event_type,action,Action,type,level,severity"),
	"message": first("msg,Message,log"), "url": decoded(first("url.original,request_uri,uri")),
}
