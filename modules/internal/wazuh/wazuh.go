// Package wazuh says where Wazuh's alerts keep what Cordon's rows show, for alerts in files and on a server alike.
package wazuh

// Each lists fields, with commas between them. The first that an alert has counts.
const (
	User   = "data.dstuser,data.srcuser,data.win.eventdata.targetUserName,data.win.eventdata.user,user.name"
	Source = "data.srcip,data.src_ip,data.win.eventdata.ipAddress,data.win.eventdata.sourceIp," +
		"data.aws.sourceIPAddress,data.office365.ClientIP,source.ip"
	Message = "full_log,data.win.eventdata.commandLine,data.win.eventdata.imagePath,syscheck.path,event.original"
)
