"""The peak memory of `serve` and of a worker, with four pictures of the largest size at once."""

import argparse
import io
import math
import struct
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

from PIL import Image

from benchmarks.tenants import Tenant, essays, two_tenants, unseen_chart, worker_of
from pictomark.demo import PICTURES
from pictomark.encoders.stills import MAX_PIXELS

AT_ONCE = 4
QUICKEST = {"JPEG": {}, "PNG": {"compress_level": 1}, "WEBP": {"method": 0}}


def peak_megabytes(pid: int) -> float:
    """Since it was last asked. It needs Linux."""
    peak = int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0])
    Path(f"/proc/{pid}/clear_refs").write_text("5")
    return peak * 1_024 / 1e6


def largest(kind: str) -> bytes:
    side = math.isqrt(MAX_PIXELS)
    with Image.open(PICTURES / "cat.jpg") as cat:
        large = cat.resize((side, side), Image.Resampling.NEAREST)
    large.save(stream := io.BytesIO(), kind, **QUICKEST[kind])
    return stream.getvalue()


def upload_and_score(tenant: Tenant, kind: str, content: bytes) -> None:
    def one(number: int) -> None:
        # Decoders pass over this, which keeps any cache from knowing the file.
        padding = struct.pack(">I4sQ", 16, b"free", time.time_ns())
        tenant.add_prompt(name := f"{kind}{number}", content + padding)
        tenant.answer(name, "A cat is looking at us.")

    with ThreadPoolExecutor(AT_ONCE) as pool:
        list(pool.map(one, range(AT_ONCE)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--formats", nargs="*", choices=QUICKEST, default=list(QUICKEST))
    given = parser.parse_args()
    with two_tenants(on_servers=False) as (deployment, tenant, _):
        pids = deployment.services[0].process.pid, worker_of(deployment).pid

        def report(load: str) -> None:
            print(f"| {load} |", *(f"{peak_megabytes(pid):,.0f} |" for pid in pids), flush=True)

        print("| load | `serve`, MB | worker, MB |")
        report("starting, and three photos")
        sent = list(islice(essays(), 1_000))
        tenant.call("POST", "/responses?wait=60", json={"responses": sent})
        report("1,000 essays")
        upload_and_score(tenant, "chart", unseen_chart())
        report(f"{AT_ONCE} new charts")
        for kind in given.formats:
            upload_and_score(tenant, kind, largest(kind))
            report(f"{AT_ONCE} {kind} files of {MAX_PIXELS // 10**6} megapixels")


if __name__ == "__main__":
    main()
