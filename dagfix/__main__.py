import sys

from dagfix.cli import main

sys.exit(main())
