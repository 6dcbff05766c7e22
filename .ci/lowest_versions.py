"""Write a pip constraints file that pins each dependency to the lowest version allowed.

Usage: lowest_versions.py SETUP_CFG OUTPUT. The tools that only the tests need are not pinned.
"""

import configparser
import re
import sys
from pathlib import Path

setup = configparser.ConfigParser(interpolation=None)
setup.read(sys.argv[1], encoding="utf-8")
extras = setup["options.extras_require"]
groups = [setup["options"]["install_requires"]]
groups += [extras[name] for name in extras if name not in ("test", "bench")]

pins = []
for requirement in filter(None, "\n".join(groups).splitlines()):
    bound = re.match(r"([\w.-]+).*?>=\s*([\w.]+)", requirement)
    if not bound:
        sys.exit(f"{sys.argv[1]} gives no lowest version for {requirement}.")
    pins.append(f"{bound[1]}=={bound[2]}\n")
Path(sys.argv[2]).write_text("".join(pins))
