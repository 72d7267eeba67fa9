"""What is compared, by the names that the results and the page use."""

LOCOMO, BEAM, LONGMEMEVAL = SETS = ("LoCoMo", "BEAM", "LongMemEval")
FAST, NORMAL, DEEP = EFFORTS = ("fast", "normal", "deep")
MEM0, LANCEDB, SQLITE = PEERS = ("Mem0", "LanceDB", "sqlite-vec")
SYSTEMS = (*EFFORTS, *PEERS)
MEMWELL, ONNX = ENCODERS = ("Memwell", "onnxruntime")
RECALL, SESSIONS, IN_CONTEXT = "recall@10", "session_all@5", "in_context"
PARTS = ("quality", "peer-quality", "held-out", "contexts", "speed", "encoder", "scale")


def title(system: str) -> str:
    return f"Memwell `{system}`" if system in EFFORTS else system
