"""`python -m forecalld` is the `forecall` command, for callers that know only the interpreter."""

import sys

from forecalld.cli.main import main

sys.exit(main())
