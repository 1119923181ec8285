"""Reads a folder of exports with OASIS's validator, Timesketch's importer and GitHub's Markdown renderer."""
import json
import pathlib
import sys
import unittest
import xml.etree.ElementTree as xml
from datetime import datetime
from unittest import mock

import cmarkgfm
import stix2validator
from timesketch_import_client import importer

FOLDER = pathlib.Path(sys.argv[1])
HOSTILE = json.loads(pathlib.Path(sys.argv[2]).read_text())
CASES = ["lab", "hostile", "odd", "empty", "damaged"]


def read(name):
    return (FOLDER / name).read_text(encoding="utf-8")


def imported(name):
    """Returns the events that the importer would send to a server."""
    sketch = mock.MagicMock(id=1)
    sketch.api.api_root = "mock"
    sketch.api.session.post.return_value.status_code = 201
    streamer = importer.ImportStreamer()
    streamer.set_sketch(sketch)
    streamer.add_file(str(FOLDER / name))
    streamer.close()
    sent = [call.kwargs["files"]["events"][1] for call in sketch.api.session.post.call_args_list]
    return [json.loads(line) for batch in sent for line in batch.splitlines()]


def essence(event):
    return event["data_type"], datetime.fromisoformat(event["datetime"]), event["timestamp_desc"]


def render(name):
    markup = cmarkgfm.github_flavored_markdown_to_html(read(name), options=cmarkgfm.Options.CMARK_OPT_UNSAFE)
    return xml.fromstring(f"<body>{markup}</body>")


class Exports(unittest.TestCase):
    maxDiff = None

    def test_the_validator_has_not_even_a_warning(self):
        for case in CASES:
            with self.subTest(case):
                options = stix2validator.ValidationOptions(version="2.1", strict=True, enforce_refs=True)
                result = stix2validator.validate_string(read(f"{case}.stix"), options)
                self.assertEqual([], [str(problem) for problem in result.errors + result.warnings])
                self.assertTrue(result.is_valid)

    def test_the_importer_keeps_every_row_and_its_time(self):
        for case in CASES:
            written = [essence(json.loads(line)) for line in read(f"{case}.jsonl").splitlines()]
            for name in [f"{case}.csv", f"{case}.jsonl"]:
                with self.subTest(name):
                    events = imported(name)
                    self.assertEqual(written, [essence(event) for event in events])
                    self.assertTrue(events and all(event["message"] for event in events))

    def test_markdown_has_a_cases_text_only_as_code(self):
        for case in CASES:
            page = render(f"{case}.md")
            own = {"body", "h1", "h2", "h3", "p", "ul", "li", "strong", "code", "pre", "blockquote", "a"}
            self.assertLessEqual({element.tag for element in page.iter()}, own)
            for link in page.iter("a"):
                self.assertRegex(link.get("href"), r"^#evidence-\d+$")

        page = render("hostile.md")
        self.assertEqual(len(HOSTILE), len(page.findall("pre")))
        self.assertEqual(len(HOSTILE), len(page.findall("h3")))
        spans = {span.text for span in page.iter("code")}
        for text in HOSTILE:
            if text.isprintable() and text.strip() and "`" * 9 not in text:
                self.assertIn(text, spans)


unittest.main(argv=sys.argv[:1])
