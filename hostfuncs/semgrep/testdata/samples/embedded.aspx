<!-- ruleid: embedded-command-injection -->
<% System.Diagnostics.Process.Start("cmd.exe", "/c " + Request["c"]); %>
<!-- ruleid: embedded-response-xss -->
<% Response.Write(Request.QueryString["name"]); %>
<!-- ok: embedded-response-xss -->
<% Response.Write(Server.HtmlEncode(Request.QueryString["name"])); %>
