"""Scans the files in a folder with libyara or YARA-X. Prints the seconds that it took, without compiling the rules,
the CPU seconds, and the number of files that match. Arguments: libyara|YARA-X, RULES, FOLDER, WORKERS."""
import multiprocessing
import os
import sys
import time
import warnings
from pathlib import Path

warnings.simplefilter("ignore")
engine, rules_folder, folder, workers = sys.argv[1:]
sources = sorted(Path(rules_folder).rglob("*.yar"))
externals = dict.fromkeys(["filename", "filepath", "extension", "filetype", "owner"], "")

if engine == "libyara":
    import yara

    rules = yara.compile(filepaths={str(path): str(path) for path in sources}, externals=externals)

    def scan(path):
        return bool(rules.match(path, console_callback=len))
else:
    import yara_x

    compiler = yara_x.Compiler(relaxed_re_syntax=True)
    for name, value in externals.items():
        compiler.define_global(name, value)
    for path in sources:
        compiler.new_namespace(path.name)
        compiler.add_source(path.read_text(errors="replace"))
    scanner = yara_x.Scanner(compiler.build())
    scanner.console_log(len)

    def scan(path):
        return bool(scanner.scan_file(path).matching_rules)


paths = [str(path) for path in Path(folder).rglob("*") if path.is_file() and not path.is_symlink()]
start = time.perf_counter()
pool = multiprocessing.get_context("fork").Pool(int(workers))
matches = sum(pool.imap_unordered(scan, paths, chunksize=4))
seconds = time.perf_counter() - start
pool.close()
pool.join()
print(seconds, os.times().children_user + os.times().children_system, matches)
