public class SamplesController : Controller
{
    public IActionResult FindUser(string name)
    {
        var query = "SELECT * FROM users WHERE name = '" + name + "'";
        // ruleid: csharp-sql-injection, csharp-sql-concatenated
        var unsafeCommand = new SqlCommand(query, connection);
        // ok: csharp-sql-injection
        var command = new SqlCommand("SELECT * FROM users WHERE name = @name", connection);
        command.Parameters.AddWithValue("@name", name);
        return Ok();
    }

    void Lookup(SqlCommand command, string name)
    {
        // ruleid: csharp-sql-concatenated
        command.CommandText = $"SELECT * FROM users WHERE name = '{name}'";
        // ruleid: csharp-sql-concatenated
        command.CommandText = "SELECT * FROM users WHERE name = '" + name + "'";
        // ok: csharp-sql-concatenated
        command.CommandText = "SELECT * FROM users WHERE name = @name";
    }

    void Ping()
    {
        var host = Request.Query["host"];
        // ruleid: csharp-command-injection, csharp-shell-variable
        Process.Start("cmd.exe", "/c ping " + host);
        // ok: csharp-command-injection
        var start = new ProcessStartInfo("ping");
        start.ArgumentList.Add(host);
    }

    public IActionResult Download(string name)
    {
        // ruleid: csharp-path-traversal, csharp-path-parameter
        System.IO.File.ReadAllBytes(Path.Combine("uploads", name));
        // ok: csharp-path-traversal
        System.IO.File.ReadAllBytes(Path.Combine("uploads", Path.GetFileName(name)));
        return Ok();
    }

    void Restore(Stream data)
    {
        // ruleid: csharp-binary-formatter
        new BinaryFormatter().Deserialize(data);
        // ok: csharp-binary-formatter
        JsonSerializer.Deserialize<Cart>(data);
        // ruleid: csharp-json-type-names
        var open = new JsonSerializerSettings { TypeNameHandling = TypeNameHandling.All };
        // ok: csharp-json-type-names
        var closed = new JsonSerializerSettings { TypeNameHandling = TypeNameHandling.None };
    }

    void Parse(XmlDocument document)
    {
        // ruleid: csharp-xml-external-entities
        document.XmlResolver = new XmlUrlResolver();
        // ok: csharp-xml-external-entities
        document.XmlResolver = null;
    }

    void Connect(HttpClientHandler handler)
    {
        // ruleid: csharp-tls-unverified
        handler.ServerCertificateCustomValidationCallback = (message, cert, chain, errors) => true;
        // ok: csharp-tls-unverified
        handler.ServerCertificateCustomValidationCallback = (message, cert, chain, errors) => errors == SslPolicyErrors.None;
    }

    void Protect(Aes aes, byte[] data)
    {
        // ruleid: csharp-weak-cipher
        aes.Mode = CipherMode.ECB;
        // ok: csharp-weak-cipher
        var cipher = new AesGcm(data, 16);
        // ruleid: csharp-weak-hash
        MD5.HashData(data);
        // ok: csharp-weak-hash
        SHA256.HashData(data);
    }
}

public class PeopleController : ControllerBase
{
    public async Task<IActionResult> Search([FromBody] SearchRequest search, int page)
    {
        // ruleid: csharp-sql-injection
        await connection.QueryAsync<Person>("SELECT * FROM people WHERE " + search.Filter);
        // ok: csharp-sql-injection
        await connection.QueryAsync<Person>("SELECT * FROM people LIMIT " + page);
        // ruleid: csharp-nosql-injection
        BsonDocument.Parse(search.Filter);
        // ok: csharp-nosql-injection
        Builders<Person>.Filter.Eq("name", search.Name);
        // ruleid: csharp-code-injection
        await CSharpScript.EvaluateAsync(search.Filter);
        // ok: csharp-code-injection
        await CSharpScript.EvaluateAsync("Name.Length", globals: search);
        // ruleid: csharp-template-injection
        Template.Parse(search.Title);
        // ok: csharp-template-injection
        Template.Parse("{{ title }}").Render(search);
        // ruleid: csharp-deserialize-request
        new XmlSerializer(Type.GetType(search.Kind));
        // ok: csharp-deserialize-request
        new XmlSerializer(typeof(Person));
    }

    public async Task<IActionResult> Follow(string url)
    {
        // ruleid: csharp-ssrf, csharp-ssrf-parameter
        await client.GetStringAsync(url);
        // ok: csharp-ssrf
        await client.GetStringAsync($"https://example.com/items/{url}");
        // ruleid: csharp-reflected-xss
        Content($"<p>{url}</p>", "text/html");
        // ok: csharp-reflected-xss
        Content($"<p>{WebUtility.HtmlEncode(url)}</p>", "text/html");
        // ruleid: csharp-open-redirect
        Redirect(url);
        if (Url.IsLocalUrl(url))
        {
            // ok: csharp-open-redirect
            return Redirect(url);
        }
    }

    public IActionResult Register(Person person)
    {
        // ruleid: csharp-mass-assignment
        _context.People.Add(person);
        // ok: csharp-mass-assignment
        _context.People.Add(new Person(person.Name));
    }
}

class People
{
    void Download(string url, string name)
    {
        // ruleid: csharp-ssrf-parameter
        client.GetStringAsync(url);
        // ok: csharp-ssrf-parameter
        client.GetStringAsync("https://example.com/?q=" + url);
        // ruleid: csharp-path-parameter
        File.ReadAllText(Path.Combine(uploads, name));
        // ok: csharp-path-parameter
        File.ReadAllText(Path.Combine(uploads, Path.GetFileName(name)));
    }

    void Find(string name)
    {
        var query = string.Format("SELECT * FROM people WHERE name = '{0}'", name);
        // ruleid: csharp-sql-concatenated
        context.People.FromSqlRaw(query);
        // ok: csharp-sql-concatenated
        context.People.FromSqlRaw("SELECT * FROM people WHERE name = {0}", name);
        // ruleid: csharp-shell-variable
        var start = new ProcessStartInfo { FileName = "sh", Arguments = $"-c \"finger {name}\"" };
        // ok: csharp-shell-variable
        Process.Start("finger", "-l");
        // ruleid: csharp-xml-dtd-enabled
        settings.DtdProcessing = DtdProcessing.Parse;
        // ok: csharp-xml-dtd-enabled
        settings.DtdProcessing = DtdProcessing.Prohibit;
        // ruleid: csharp-ldap-injection
        searcher.Filter = "(uid=" + name + ")";
        // ok: csharp-ldap-injection
        searcher.Filter = "(uid=" + Encoder.LdapFilterEncode(name) + ")";
        // ruleid: csharp-xpath-injection
        document.SelectNodes("//person[@name='" + name + "']");
        // ok: csharp-xpath-injection
        document.SelectNodes("//person");
    }
}
