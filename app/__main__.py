"""`python -m app`, and where a bundle starts."""

from multiprocessing import freeze_support

from app.cli import main

freeze_support()  # a bundle starts its helpers as copies of itself
raise SystemExit(main())
