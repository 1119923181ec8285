<!-- ruleid: template-jsp-unescaped -->
<p><%= request.getParameter("name") %></p>
<!-- ruleid: template-jsp-unescaped -->
<p>${param.name}</p>
<!-- ok: template-jsp-unescaped -->
<p><c:out value="${param.name}"/></p>
