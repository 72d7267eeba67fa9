"""Faulty layers between the clients and sound servers. Each wraps `Cluster.send`."""


def dropped_write(send):
    def faulty(server, method, path, body, version):
        if method == "POST" and path.endswith("/memories"):
            return 200, {"id": "00000000-000000000000", "status": "stored"}
        return send(server, method, path, body, version)

    return faulty


def doubled_write(send):
    def faulty(server, method, path, body, version):
        if method == "POST" and path.endswith("/memories"):
            send(server, method, path, body | {"ref": body["ref"] + "-again"}, version)
        return send(server, method, path, body, version)

    return faulty


def dropped_append(send):
    def faulty(server, method, path, body, version):
        if method != "PATCH":
            return send(server, method, path, body, version)
        status, page = send(server, "GET", path)
        page["value" if page["kind"] == "block" else "text"] += "\n" + body["edit"]["append"]
        return status, page | {"version": page["version"] + 1}

    return faulty


def doubled_append(send):
    def faulty(server, method, path, body, version):
        if method == "PATCH":
            send(server, method, path, body, version)
        return send(server, method, path, body, version)

    return faulty


def frozen_index(send):
    def faulty(server, method, path, body, version):
        if server == 1 and path.endswith("/recall"):
            return 200, {"hits": []}
        return send(server, method, path, body, version)

    return faulty


def cached_page(send):
    cache = {}

    def faulty(server, method, path, body, version):
        reply = send(server, method, path, body, version)
        if server == 1 and method == "GET" and "/pages/" in path:
            return cache.setdefault(path, reply)
        return reply

    return faulty


def stripped_if_match(send):
    return lambda server, method, path, body, _: send(server, method, path, body, None)


def skipped_forget(send):
    def faulty(server, method, path, body, version):
        if method == "DELETE":
            return 200, {"erased": 1}
        return send(server, method, path, body, version)

    return faulty


def skipped_change(send):
    def faulty(server, method, path, body, version):
        status, reply = send(server, method, path, body, version)
        if "/changes" in path:
            del reply["changes"][1:2]
        return status, reply

    return faulty
