<% String id = request.getParameter("id"); String tool = request.getParameter("tool"); %>
<!-- ruleid: embedded-sql-injection -->
<% ResultSet r = conn.createStatement().executeQuery("select * from u where id=" + id); %>
<!-- ruleid: embedded-command-injection -->
<% runtime.exec("cd /srv; " + tool); %>
<!-- ruleid: embedded-response-xss -->
<% out.println("<b>" + id + "</b>"); %>
<!-- ruleid: embedded-command-injection -->
<% runtime.exec(request.getParameter("c")); %>
<!-- ruleid: embedded-sql-injection -->
<% String sql = "DELETE FROM u WHERE name LIKE '%" + request.getParameter("n") + "'"; %>
<!-- ruleid: embedded-code-injection -->
<% engine.eval(request.getParameter("script")); %>
<!-- ruleid: embedded-path-traversal -->
<jsp:include page="${param.page}"/>
<!-- ruleid: embedded-path-traversal -->
<% pageContext.include(request.getParameter("page")); %>
<!-- ok: embedded-sql-injection -->
<% s = conn.prepareStatement("select id, name from u where id=?"); s.setString(1, id); %>
<!-- ok: embedded-sql-injection -->
<% s.executeQuery("select * from u where id=" + Integer.parseInt(request.getParameter("id"))); %>
<!-- ok: embedded-command-injection -->
<% runtime.exec("uptime"); log(request.getParameter("c")); %>
<!-- ok: embedded-response-xss -->
<% out.println(Encode.forHtml(id)); %>
<!-- ok: embedded-path-traversal -->
<jsp:include page="menu.jsp"/>
