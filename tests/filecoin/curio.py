"""A farm with the cuzk service on, and a client of it."""

import json

import grpc
from farm import Farm
from sectors import KEYS


def set_table(config, name, keys):
    """Puts the table in a line of its own, so that keys may still be added at the file's end."""
    lines = [line for line in config.read_text().splitlines() if not line.startswith(f"{name} =")]
    table = ", ".join(f"{key} = {json.dumps(value, default=str)}" for key, value in keys.items())
    config.write_text("\n".join([f"{name} = {{{table}}}", *lines, ""]))


def installation(**changes):
    return {"parameter_cache": KEYS, "manifest": KEYS / "manifest.json"} | changes


class CurioFarm(Farm):
    def __init__(self, top, wire):
        super().__init__(top, None)
        self.wire = wire
        self.address = f"127.0.0.1:{self.port + 3}"

    def serve(self, **changes):
        config = self.folder / "coordinator.toml"
        set_table(config, "filecoin", installation(**changes))
        set_table(config, "cuzk", {"listen": self.address})
        return self.start()

    def prover(self, name, **changes):
        set_table(self.worker_config(name), "filecoin", installation(**changes))
        return self.worker(name)

    def channel(self):
        options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
        return grpc.insecure_channel(self.address, options)

    def call(self, name, **fields):
        method = self.wire.DESCRIPTOR.services_by_name["ProvingEngine"].methods_by_name[name]
        request, answer = (getattr(self.wire, kind.name) for kind in (method.input_type, method.output_type))
        return answer.FromString(self.call_with_bytes(name, request(**fields).SerializeToString()))

    def call_with_bytes(self, name, request):
        with self.channel() as channel:
            return channel.unary_unary(f"/cuzk.v1.ProvingEngine/{name}")(request, timeout=3600)

    def prove(self, fields):
        return self.call("Prove", submit=fields).result

    def proof(self, result):
        assert result.status == self.wire.Result.COMPLETED, result.error_message
        return result.proof

    def failure(self, result):
        assert result.status == self.wire.Result.FAILED
        assert not result.proof
        return result.error_message
