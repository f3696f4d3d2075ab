"""`python -m app`, and where a bundle starts."""

from multiprocessing import freeze_support

from app.cli import main

freeze_support()  # a bundle starts its screen capture as a copy of itself
raise SystemExit(main())
