"""Starts Mem0 with spaCy on an empty local store, and exits. It loads no embedding model."""

import os
import sys

os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": sys.argv[1], "OPENAI_API_KEY": "unused"}

from mem0 import Memory  # noqa: E402
from mem0.utils.spacy_models import get_nlp_full  # noqa: E402

store = {"provider": "qdrant", "config": {"path": os.path.join(sys.argv[1], "qdrant")}}
Memory.from_config({"vector_store": store})
if get_nlp_full() is None:
    sys.exit("spaCy's model en_core_web_sm is missing")
