"""Answers the conformance tests with libyara: one line of JSON for each line of JSON."""
import base64
import json
import sys
import warnings

import yara

warnings.simplefilter("ignore")
EXTERNALS = dict.fromkeys(["filename", "filepath", "extension", "filetype", "owner"], "")


def literal(value):
    if isinstance(value, bytes):
        return '"' + "".join("\\x%02x" % b for b in value) + '"'
    return str(value)


def leaves(name, value):
    """Yields each field of a module's data, as a condition names it, with its value."""
    if isinstance(value, list):
        for i, element in enumerate(value[:40]):
            yield from leaves("%s[%d]" % (name, i), element)
    elif isinstance(value, dict):
        for key, member in value.items():
            step = "[%s]" % literal(key.encode("latin-1")) if name == "pe.version_info" else "." + key
            yield from leaves(name + step, member)
    else:
        yield name, literal(value)


def answer(request):
    global rules
    if "Source" in request:
        rules = yara.compile(source=request["Source"], externals=EXTERNALS)
        return {}
    if "RuleFiles" in request:
        rules = yara.compile(filepaths={path: path for path in request["RuleFiles"]}, externals=EXTERNALS)
        return {"Rules": sum(1 for _ in rules)}
    fields, logged, strings = {}, [], {}
    subject = {"filepath": request["Path"]} if "Path" in request else {"data": base64.b64decode(request.get("Data", ""))}
    for match in rules.match(**subject, externals=request["Externals"], console_callback=logged.append,
                             modules_callback=lambda data: request.get("Fields") and fields.update(
                                 leaves(data.pop("module"), data))):
        found = strings.setdefault(match.rule, [])
        for string in match.strings:
            found += ["%s %d+%d" % (string.identifier, i.offset, i.matched_length) for i in string.instances[:200]]
    return {"Matched": strings, "Fields": fields, "Logged": logged}


for line in sys.stdin:
    try:
        reply = answer(json.loads(line))
    except yara.Error as error:
        reply = {"Error": str(error)}
    print(json.dumps(reply), flush=True)
