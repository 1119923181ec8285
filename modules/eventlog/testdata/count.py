"""Counts a log's records by hour, source and user, with Python's own readers and none of Cordon's code."""
import collections, csv, json, os, re, sys
import xml.etree.ElementTree as xml
from datetime import datetime, timezone

path = sys.argv[1]
text = open(path, encoding="utf-8", newline="")
iso = datetime.fromisoformat
epoch = lambda seconds: datetime.fromtimestamp(float(seconds), timezone.utc)
json_lines = lambda: map(json.loads, text)
ssh = lambda message: re.search(r"for (\S+) from (\S+) port", message).groups()[::-1]


def trail(records):
    return ((iso(r["eventTime"]), r["sourceIPAddress"], r["userIdentity"]["userName"]) for r in records)


def directed(mark, delimiter):
    for line in text:
        cells = line.rstrip("\n").split(delimiter)
        if cells[0] == mark:
            names = cells[1:]
        elif not line.startswith("#"):
            yield dict(zip(names, cells, strict=True))


def viewer_xml():
    for event in xml.parse(path).getroot():
        data = {d.get("Name"): d.text for d in event.iterfind(".//{*}Data")}
        when = event.find(".//{*}TimeCreated").get("SystemTime")
        yield iso(when), data["IpAddress"].removeprefix("::ffff:"), data["TargetUserName"]


def viewer_csv():
    for row in list(csv.reader(text))[1:]:
        user = re.findall(r"Account Name:\s+(\S+)", row[5])[-1]
        yield datetime.strptime(row[1], "%m/%d/%Y %I:%M:%S %p"), re.search(r"Address:\s+(\S+)", row[5])[1], user


def matches(pattern):
    return (re.search(pattern, line) for line in text)


readers = {
    "trail.json": lambda: trail(json.load(text)["Records"]),
    "trail-array.json": lambda: trail(json.load(text)),
    "trail.ndjson": lambda: trail(json_lines()),
    "signins.json": lambda: (
        (iso(r["createdDateTime"]), r["ipAddress"], r["userPrincipalName"]) for r in json.load(text)["value"]),
    "eve.json": lambda: ((iso(r["timestamp"]), r["src_ip"], "") for r in json_lines()),
    "alerts.json": lambda: ((iso(r["timestamp"]), r["data"]["srcip"], r["data"]["dstuser"]) for r in json_lines()),
    "findings.json": lambda: (
        (iso(r["@timestamp"]), r["source"]["ip"], r["user"]["name"])
        for r in (hit["_source"] for hit in json.load(text)["hits"]["hits"])),
    "journal.json": lambda: ((epoch(int(r["__REALTIME_TIMESTAMP"]) / 1e6), *ssh(r["MESSAGE"])) for r in json_lines()),
    "app.jsonl": lambda: ((iso(r["time"]), r["ip"], r["user"]) for r in json_lines()),
    "audit.csv": lambda: (
        (iso(r["CreationTime"]), r["ClientIP"].split(":")[0], r["UserId"])
        for r in (json.loads(row["AuditData"]) for row in csv.DictReader(text))),
    "vpn.tsv": lambda: (
        (datetime.strptime(r["when"], "%d.%m.%Y %H:%M:%S"), r["src_ip"], r["user"])
        for r in csv.DictReader(text, delimiter="\t")),
    "viewer.csv": viewer_csv,
    "viewer.xml": viewer_xml,
    "beat.json": lambda: (
        (iso(r["@timestamp"]), r["winlog"]["event_data"]["IpAddress"], r["winlog"]["event_data"]["TargetUserName"])
        for r in json_lines()),
    "ssh.log": lambda: ((epoch(r["ts"]), r["id.orig_h"], "") for r in directed("#fields", "\t")),
    "u_ex260314.log": lambda: (
        (iso(r["date"] + "T" + r["time"]), r["c-ip"], r["cs-username"]) for r in directed("#Fields:", " ")),
    "access.log": lambda: (
        (datetime.strptime(m[3], "%d/%b/%Y:%H:%M:%S %z"), m[1], m[2]) for m in matches(r"^(\S+) \S+ (\S+) \[(.*?)\]")),
    "auth.log-20260320": lambda: (
        (datetime.strptime("2026 " + line[:15], "%Y %b %d %H:%M:%S"), *ssh(line)) for line in text),
    "secure": lambda: ((iso(line.split()[0]), *ssh(line)) for line in text),
    "remote.log": lambda: ((iso(line.split()[1]), *ssh(line)) for line in text),
    "audit.log": lambda: (
        (epoch(m[1]), m[3], m[2]) for m in matches(r'audit\(([\d.]+):.* acct="(.*?)".* addr=(\S+)')),
}

counts = collections.Counter(
    (when.strftime("%Y-%m-%dT%H"), source, user) for when, source, user in readers[os.path.basename(path)]())
for key, count in counts.items():
    print(count, *key, sep="|")
