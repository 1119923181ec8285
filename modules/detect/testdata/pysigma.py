"""Writes pysigma.txt: what pySigma's SQLite backend finds in the public logs.

    pip install evtx pysigma-backend-sqlite pysigma-pipeline-sysmon pysigma-pipeline-windows
    python3 pysigma.py RULES_FOLDER LOG_FOLDER... > pysigma.txt

A line is a log, a rule's id and the number of events. The records are read by PyPI's evtx.
"""

import collections
import json
import pathlib
import re
import sqlite3
import sys

import evtx
from sigma.backends.sqlite import sqliteBackend
from sigma.collection import SigmaCollection
from sigma.exceptions import SigmaError
from sigma.pipelines.sysmon import sysmon_pipeline
from sigma.pipelines.windows import windows_audit_pipeline, windows_logsource_pipeline
from sigma.types import SigmaString
from sigma.conditions import ConditionFieldEqualsValueExpression


class Backend(sqliteBackend):
    """The backend has no keywords. Here they are looked for in a column with all of a record's values."""

    def convert_condition_val_str(self, cond, state):
        anywhere = SigmaString("*") + cond.value + SigmaString("*")
        return self.convert_condition_field_eq_val(ConditionFieldEqualsValueExpression("everything", anywhere), state)


def leaves(name, value):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves(name if key.startswith("#") else key, inner)
    elif isinstance(value, list):
        yield name, "\n".join(str(item) for item in value)
    elif value is not None and name != "xmlns":
        yield name.replace(" ", ""), str(value).lower() if isinstance(value, bool) else str(value)


def parsed(path):
    """The parser takes a file's unused chunks for damage."""
    try:
        yield from evtx.PyEvtxParser(str(path)).records_json()
    except RuntimeError as error:
        print(path, error, file=sys.stderr)


def records(folders):
    for path in sorted(path for folder in folders for path in pathlib.Path(folder).rglob("*.evtx")):
        for record in parsed(path):
            event = json.loads(record["data"])["Event"]
            system = dict(leaves("", event["System"]))
            row = {"Provider_Name": system.pop("Name"), **system}
            row.update(leaves("", event.get("EventData") or event.get("UserData")))
            row = {name.lower(): value for name, value in row.items()}
            yield {**row, "everything": "\n".join(row.values()), "logname": path.stem}


def queries(folder):
    sysmon = Backend(sysmon_pipeline() + windows_logsource_pipeline())
    audit = Backend(windows_audit_pipeline() + windows_logsource_pipeline())
    for path in sorted(pathlib.Path(folder).rglob("*.yml")):
        text = path.read_text()
        if not re.search(r"^ +product: windows", text, re.M):
            continue
        for backend in [sysmon, audit] if re.search(r"^ +category: process_creation", text, re.M) else [sysmon]:
            rules = SigmaCollection.from_yaml(text)
            try:
                yield rules[0].id, backend.convert(rules)[0]
            except SigmaError as error:
                print(rules[0].id, error, file=sys.stderr)


def logs_of(db, query):
    """Runs a query. A field that no record has is null."""
    while True:
        try:
            return [row[0] for row in db.execute(query.replace("SELECT *", "SELECT logname", 1))]
        except sqlite3.OperationalError as error:
            missing = re.fullmatch("no such column: (.*)", str(error))
            if not missing:
                print(query[:200], error, file=sys.stderr)
                return []
            db.execute(f'ALTER TABLE logs ADD COLUMN "{missing[1]}" TEXT')


def main():
    rows = list(records(sys.argv[2:]))
    columns = sorted({name for row in rows for name in row})
    db = sqlite3.connect(":memory:")
    db.create_function("regexp", 2, lambda pattern, value: value is not None and bool(re.search(pattern, value)))
    db.execute("CREATE TABLE logs (%s)" % ",".join(f'"{name}" TEXT COLLATE NOCASE' for name in columns))
    insert = "INSERT INTO logs VALUES (%s)" % ",".join("?" * len(columns))
    db.executemany(insert, ([row.get(name) for name in columns] for row in rows))
    db.execute("CREATE INDEX by_event ON logs (channel, eventid)")
    hits = collections.Counter((log, str(rule)) for rule, query in queries(sys.argv[1]) for log in logs_of(db, query))
    for (log, rule), count in sorted(hits.items()):
        print(log, rule, count)


main()
