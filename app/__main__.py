"""`python -m app`, and where a bundle starts."""

from app.cli import main

raise SystemExit(main())
