class Samples {
    void findUser(HttpServletRequest request, Connection db) throws Exception {
        String name = request.getParameter("name");
        String query = "SELECT * FROM users WHERE name = '" + name + "'";
        // ruleid: java-sql-injection, java-sql-concatenated
        db.createStatement().executeQuery(query);
        // ok: java-sql-injection
        db.prepareStatement("SELECT * FROM users WHERE name = ?").setString(1, name);
    }

    void lookup(Statement db, String name) throws Exception {
        // ruleid: java-sql-concatenated
        db.executeQuery("SELECT * FROM users WHERE name = '" + name + "'");
        // ok: java-sql-concatenated
        db.executeQuery("SELECT * FROM users " + "WHERE active = 1");
    }

    void ping(@RequestParam("host") String host) throws Exception {
        // ruleid: java-command-injection, java-shell-variable
        Runtime.getRuntime().exec("ping -c 1 " + host);
        // ruleid: java-command-injection, java-shell-variable
        new ProcessBuilder("sh", "-c", "ping -c 1 " + host);
        // ok: java-command-injection
        new ProcessBuilder("ping", "-c", "1", "--", host);
    }

    void download(HttpServletRequest request) throws Exception {
        String name = request.getParameter("file");
        // ruleid: java-path-traversal
        new FileInputStream(new File("uploads", name));
        // ok: java-path-traversal
        new FileInputStream(new File("uploads", new File(name).getName()));
    }

    void restore(HttpServletRequest request, ObjectMapper json) throws Exception {
        // ruleid: java-deserialize-request
        new ObjectInputStream(request.getInputStream()).readObject();
        // ok: java-deserialize-request
        json.readValue(request.getInputStream(), Cart.class);
    }

    void parse(SAXParserFactory factory) throws Exception {
        // ruleid: java-xml-external-entities
        factory.setFeature("http://xml.org/sax/features/external-general-entities", true);
        // ok: java-xml-external-entities
        factory.setFeature("http://xml.org/sax/features/external-general-entities", false);
    }

    void connect(HttpsURLConnection connection) {
        // ruleid: java-tls-unverified
        connection.setHostnameVerifier((host, session) -> true);
        // ok: java-tls-unverified
        connection.setHostnameVerifier(HttpsURLConnection.getDefaultHostnameVerifier());
    }

    void protect() throws Exception {
        // ruleid: java-weak-cipher
        Cipher.getInstance("AES");
        // ok: java-weak-cipher
        Cipher.getInstance("AES/GCM/NoPadding");
        // ruleid: java-weak-hash
        MessageDigest.getInstance("MD5");
        // ok: java-weak-hash
        MessageDigest.getInstance("SHA-256");
    }
}

class TrustAll implements X509TrustManager {
    // ruleid: java-tls-unverified
    public void checkServerTrusted(X509Certificate[] chain, String type) {}
}

class TrustSystem implements X509TrustManager {
    // ok: java-tls-unverified
    public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
        system.checkServerTrusted(chain, type);
    }
}

class LoginAction extends ActionSupport {
    private String login;

    public String execute() {
        // ruleid: java-sql-concatenated
        entities.createQuery("FROM Person p WHERE p.login = '" + login + "'");
    }
}

class People {
    List<Person> byName(String name, String table, int id) {
        String query = "SELECT * FROM people WHERE name = '" + name + "'";
        // ruleid: java-sql-concatenated
        jdbcTemplate.query(query, mapper);
        StringBuilder built = new StringBuilder("FROM Person p WHERE 1 = 1");
        built.append(" AND p.name = '").append(name).append("'");
        // ruleid: java-sql-concatenated
        entities.createQuery(built.toString());
        // ruleid: java-sql-concatenated
        jdbcTemplate.update(String.format("DELETE FROM people WHERE name = '%s'", name));
        // ok: java-sql-concatenated
        jdbcTemplate.query("SELECT * FROM " + table + " WHERE id = " + id, mapper);
    }

    // ruleid: java-mybatis-substitution
    @Select("SELECT * FROM people WHERE name = '${name}'")
    abstract Person pasted(String name);

    // ok: java-mybatis-substitution
    @Select("SELECT * FROM people WHERE name = #{name}")
    abstract Person bound(String name);

    @PostMapping("/search")
    String search(@RequestBody Search search) {
        // ruleid: java-sql-injection
        jdbcTemplate.queryForList("SELECT * FROM people WHERE " + search.getFilter());
        // ruleid: java-nosql-injection
        new BasicQuery("{name: '" + search.getName() + "'}");
        // ok: java-nosql-injection
        new Query(Criteria.where("name").is(search.getName()));
        // ruleid: java-code-injection, java-eval-variable
        parser.parseExpression(search.getFilter());
        // ok: java-code-injection, java-eval-variable
        parser.parseExpression("name == #name");
        // ruleid: java-template-injection
        Velocity.evaluate(context, writer, "search", search.getTitle());
        // ok: java-template-injection
        Velocity.evaluate(context, writer, "search", "Hello $name");
    }

    @GetMapping("/follow")
    String follow(String url, HttpServletResponse response) {
        // ruleid: java-ssrf, java-ssrf-parameter
        restTemplate.getForObject(url, String.class);
        // ok: java-ssrf
        restTemplate.getForObject("https://example.com/?q=" + url, String.class);
        // ruleid: java-open-redirect
        response.sendRedirect(url);
        // ok: java-open-redirect
        response.sendRedirect("/items/" + url);
        // ok: java-reflected-xss
        response.getWriter().println(HtmlUtils.htmlEscape(url));
        // ruleid: java-reflected-xss
        return "<p>" + url + "</p>";
    }

    @PostMapping("/people")
    void register(@ModelAttribute Person person) {
        // ruleid: java-mass-assignment
        people.save(person);
        // ok: java-mass-assignment
        people.save(new Person(person.getName()));
    }

    void directory(String name) {
        // ruleid: java-ldap-injection
        context.search(BASE, "(uid=" + name + ")", controls);
        // ok: java-ldap-injection
        context.search(BASE, "(uid={0})", new Object[] {name}, controls);
        // ruleid: java-xpath-injection
        xpath.evaluate("//person[@name='" + name + "']", document);
        // ok: java-xpath-injection
        xpath.evaluate("//person[@name=$name]", document);
        // ruleid: java-shell-variable
        Runtime.getRuntime().exec("finger " + name);
        // ok: java-shell-variable
        new ProcessBuilder("finger", "--", name);
    }

    void download(String url, String name) {
        // ruleid: java-ssrf-parameter
        new URL(url).openStream();
        // ok: java-ssrf-parameter
        new URL("https://example.com/?q=" + url).openStream();
        // ruleid: java-path-parameter
        UPLOADS.resolve(name);
        // ok: java-path-parameter
        UPLOADS.resolve(FilenameUtils.getName(name));
    }

    void thaw(byte[] data) {
        // ruleid: java-deserialize-parameter
        new ObjectInputStream(new ByteArrayInputStream(data));
        // ok: java-deserialize-parameter
        new ObjectInputStream(new FileInputStream("cache.bin"));
    }
}

class Defaults {
    void parse(InputStream text) throws Exception {
        // ruleid: java-xml-default-parser
        DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(text);
    }

    void parseSafely(InputStream text) throws Exception {
        // ok: java-xml-default-parser
        DocumentBuilderFactory factory = DocumentBuilderFactory.newInstance();
        factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
        factory.newDocumentBuilder().parse(text);
    }
}
