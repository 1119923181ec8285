<?php

$name = $_GET['name'];
// ruleid: php-sql-injection, php-sql-concatenated
mysqli_query($db, "SELECT * FROM users WHERE name = '$name'");
$query = "SELECT * FROM users WHERE " . $_POST['filter'];
// ruleid: php-sql-injection
mysqli_query($db, $query);
// ok: php-sql-injection
$db->query("SELECT * FROM users WHERE id = " . (int) $_GET['id']);
// ok: php-sql-injection
$wpdb->get_results($wpdb->prepare("SELECT * FROM $wpdb->users WHERE name = %s", $name));
// ruleid: php-sql-injection, php-sql-concatenated
$wpdb->prepare("SELECT * FROM users WHERE name = '$name' AND id = %d", 1);
$id = mysqli_real_escape_string($db, $_GET['id']);
// ruleid: php-sql-unquoted
mysqli_query($db, "SELECT * FROM users WHERE id = $id");
// ok: php-sql-unquoted, php-sql-injection
mysqli_query($db, "SELECT * FROM users WHERE id = '$id'");
// ruleid: php-command-injection
system("ping " . $_GET["host"]);
// ruleid: php-command-injection
$output = `finger $name`;
// ok: php-command-injection
system("finger " . escapeshellarg($name));
// ruleid: php-code-injection
eval("return $name;");
// ok: php-code-injection
json_decode($name);
// ruleid: php-reflected-xss
echo "<p>Hello $name</p>";
// ok: php-reflected-xss
echo "<p>Hello " . htmlspecialchars($name) . "</p>";
// ruleid: php-path-traversal
include $_GET['page'] . '.php';
// ok: php-path-traversal
readfile('uploads/' . basename($name));
// ruleid: php-open-redirect
header("Location: " . $_GET['next']);
// ok: php-open-redirect
header("Location: /items/" . $name);
// ruleid: php-deserialize-request
unserialize($_COOKIE['cart']);
// ok: php-deserialize-request
unserialize($_COOKIE['cart'], ['allowed_classes' => false]);
// ruleid: php-ldap-injection
ldap_search($link, $base, "(uid=$name)");
// ok: php-ldap-injection
ldap_search($link, $base, "(uid=" . ldap_escape($name) . ")");
// ruleid: php-xpath-injection
$xpath->query("//user[$name]");
// ok: php-xpath-injection
$xpath->query("//user");
// ruleid: php-nosql-injection
$collection->findOne(['name' => $name]);
// ok: php-nosql-injection
$collection->findOne(['name' => (string) $name]);

class People
{
    public function update(Request $request)
    {
        // ruleid: php-sql-injection
        User::query()->orderByRaw($request->sort);
        // ruleid: php-mass-assignment
        User::create($request->all());
        // ok: php-mass-assignment
        User::create($request->only('name'));
        // ruleid: php-ssrf
        Http::get($request->input('url'));
        // ok: php-ssrf
        Http::get('https://example.com/items/' . $request->input('id'));
        // ruleid: php-template-injection
        Blade::render($request->input('title'));
        // ok: php-template-injection
        Blade::render('{{ $title }}', ['title' => $request->input('title')]);
    }

    public function download($url, $name)
    {
        // ruleid: php-ssrf-parameter
        curl_init($url);
        // ok: php-ssrf-parameter
        curl_init('https://example.com/?q=' . $url);
        // ruleid: php-path-parameter
        readfile(UPLOADS . $name);
        // ok: php-path-parameter
        readfile(UPLOADS . basename($name));
    }

    public function find($text, int $id)
    {
        $query = "SELECT * FROM users WHERE name = '" . $text . "'";
        // ruleid: php-sql-concatenated
        DB::select($query);
        // ok: php-sql-concatenated
        DB::select("SELECT * FROM users WHERE id = $id AND name = ?", [$text]);
        // ruleid: php-shell-variable
        shell_exec("finger $text");
        // ok: php-shell-variable
        shell_exec("finger " . escapeshellarg($text));
        // ruleid: php-eval-variable
        eval($text);
        // ok: php-eval-variable
        eval('return 1;');
        // ruleid: php-deserialize-parameter
        unserialize(base64_decode($text));
        // ok: php-deserialize-parameter
        json_decode($text);
        // ruleid: php-xml-external-entities
        $document->loadXML($text, LIBXML_NOENT | LIBXML_DTDLOAD);
        // ok: php-xml-external-entities
        $document->loadXML($text, LIBXML_NONET);
    }
}
?>
// ruleid: php-reflected-xss
<p><?= $_GET['name'] ?></p>
// ruleid: php-blade-unescaped
<p>{!! $comment->text !!}</p>
// ok: php-blade-unescaped
<p>{{ $comment->text }} {!! $comments->links() !!}</p>
