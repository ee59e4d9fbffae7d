"""`make bench`: the same checks on the same synthetic class, through Precept and its peers."""

import argparse
import contextlib
import os
import shutil
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import psutil

from grader.build.cache import open_kit
from grader.build.catalogue import read_catalogue
from grader.files import cache_folder, write_tree
from grader.grade.record import read_result

from ..support import ASSIGNMENT, REFERENCE, ROOT, cli, notebook, run, write
from .commands import commands
from .marking import marking
from .peers import Peers
from .shares import print_shares
from .synthetic import example_class, in_the_handout, self_contained, synthetic_class

JOBS, SLOW_SECONDS = 2, 3
FIVE_QUESTIONS = "bag_of_words", "sigmoid", "softmax", "binary_gradient", "multinomial_loss"
SLOW_CELL = """
import time
points, labels, until = np.eye(40), np.arange(40) % 2, time.process_time() + {}
while time.process_time() < until:
    weights, bias = train_binary(points, labels, 0.1, 20)
"""


def timed(action):
    started = time.perf_counter()
    value = action()
    return time.perf_counter() - started, value


def make_class(folder, submissions):
    shutil.rmtree(folder, ignore_errors=True)
    for each in submissions:
        write_tree(folder, {each.file: each.content.encode()})
    return sorted(folder.iterdir())


def start_grading(source, jobs, *, fresh=True, course=ROOT, **env):
    out = source.with_name(f"{source.name}-results")
    if fresh:
        shutil.rmtree(out, ignore_errors=True)
    options = "--class", source, "--out", out, "--jobs", str(jobs)
    return psutil.Popen(
        [sys.executable, "-m", "grader", "grade", *options],
        cwd=course,
        env=os.environ | env,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )


def class_seconds(source, jobs, **options):
    process = start_grading(source, jobs, **options)
    seconds, status = timed(process.wait)
    assert status == 0
    return seconds


def class_seconds_and_memory(source):
    """The memory is the peak PSS of all processes together, in MB."""
    process, started, highest, peak = start_grading(source, JOBS), time.perf_counter(), 0, 0
    while process.poll() is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            resident = sum(each.memory_info().rss for each in family)
            if resident > highest:  # PSS is too slow to read five times a second.
                peak = max(peak, sum(each.memory_full_info().pss for each in family))
                highest = resident
        time.sleep(0.2)
    assert process.returncode == 0
    return time.perf_counter() - started, peak / 2**20


def wrong_as_handed_in(folder):
    """Peers do not forgive a function that calls a wrong one, so the first try is compared."""
    return {
        q.name
        for q in read_result(folder).questions
        if q.replaced or not all(c.passed for c in q.checks)
    }


def one_upload_seconds(root, path):
    for part in ("submission", "results"):
        shutil.rmtree(root / part, ignore_errors=True)
    write_tree(root / "submission", {path.name: path.read_bytes()})
    return timed(
        lambda: run("bash", root / "source/run_autograder", env={"AUTOGRADER_ROOT": str(root)})
    )[0]


def cold_class_seconds(folder, course):
    """The whole run, and the part of it that built the kit."""
    # The corpora's archives stay, as their download is the network's time. The kit is built anew.
    shutil.rmtree(cold := folder / "cold", ignore_errors=True)
    shutil.copytree(cache_folder() / "archives", cold / "archives")
    started = time.time()
    seconds = class_seconds(folder / "class", JOBS, course=course, PRECEPT_CACHE=str(cold))
    [sealed] = cold.glob("kits/*/.checksums.json")
    return seconds, sealed.stat().st_mtime - started


def upload_seconds(folder, sample):
    cli("release", "--out", folder / "release", cwd=ROOT)
    shutil.unpack_archive(
        folder / "release/gradescope.zip", (root := folder / "container") / "source"
    )
    run("bash", root / "source/setup.sh", env={"AUTOGRADER_ROOT": str(root)})
    return statistics.mean(one_upload_seconds(root, path) for path in sample)


def peer_seconds(peer, folder, sample):
    """The mean for a submission, and on how many functions the peer and Precept differ."""
    peer(sample[0])  # Compiles its bytecode.
    with ThreadPoolExecutor(JOBS) as pool:
        runs = list(pool.map(lambda path: timed(lambda: peer(path)), sample))
    differing = sum(
        len(wrong ^ wrong_as_handed_in(folder / "class-results" / path.stem))
        for path, (_, wrong) in zip(sample, runs, strict=True)
    )
    return statistics.mean(seconds for seconds, _ in runs), differing


def against_peers(kit, assignment, folder, paths, options, upload=None):
    sample, our_runs, theirs = paths[: options.sample], [], {}
    peers = Peers(options.folder.resolve() / "peers", folder, assignment, kit).all()
    for number, (name, peer) in enumerate(peers.items()):
        if number % options.every == 0:  # In turns, as a machine's speed drifts.
            our_runs.append(cold_class_seconds(folder, assignment.parent))
        theirs[name] = peer_seconds(peer, folder, sample)
    ours, building = map(statistics.median, zip(*our_runs, strict=True))
    verdicts = len(sample) * len(kit.config.questions)
    print(f"\n{kit.config.name}: Precept takes {ours:.1f} s for {len(paths)}, from a cold cache")
    print("That is the median of", ", ".join(f"{each:.1f}" for each, _ in our_runs))
    print(f"Building the kit takes {building:.1f} s of it")
    print(f"One upload takes {upload:.2f} s" if upload else "")
    print("| peer | class | ratio | one submission | ratio | agrees |\n" + "| --- " * 6 + "|")
    for name, (each, differing) in theirs.items():
        whole, ratio = each * len(paths) / JOBS, f"{each / upload:.1f}" if upload else ""
        print(f"| {name} | {whole:.0f} s | {whole / ours:.1f} | {each:.1f} s | {ratio} | {verdicts - differing} of {verdicts} |")  # fmt: skip
    print(f"Peers graded the first {len(sample)}, and their times are scaled up.", flush=True)


def compare(kit, folder, options):
    paths = make_class(folder / "class", synthetic_class(kit, 100, options.seed))
    upload = upload_seconds(folder, paths[: options.sample])
    against_peers(kit, ASSIGNMENT, folder, paths, options, upload)


def example_course(folder, example, size, seed):
    shutil.rmtree(course := folder / example / "course", ignore_errors=True)
    cli("init", course, "--example", example)
    kit = open_kit(assignment := course / "assignment")
    return (
        kit,
        assignment,
        make_class(course.parent / "class", example_class(kit, assignment, size, seed)),
    )


def libraries(_, folder, options):
    for example in ("pandas", "pytorch"):
        kit, assignment, paths = example_course(folder, example, 100, options.seed)
        against_peers(kit, assignment, folder / example, paths, options)


def notebooks(kit, folder, options):
    """The handout's own cells should cost little, and a student's slow ones be run seldom."""
    bare = list(synthetic_class(kit, options.sample, options.seed))
    filled = [replace(e, file=f"{e.file[:5]}.ipynb", content=in_the_handout(e.code)) for e in bare]
    make_class(folder / "bare", bare)
    make_class(folder / "filled", filled)
    # Side by side, each with one job, as a machine's speed drifts.
    with ThreadPoolExecutor(JOBS) as pool:
        plain, whole = pool.map(lambda each: class_seconds(folder / each, 1), ("bare", "filled"))
    print(f"{len(bare)} handout notebooks take {whole / plain:.2f} times as long as the bare files")
    wrong = {m.question: m for m in read_catalogue(kit) if m.costs == "ordinary"}
    cells = [REFERENCE, *(self_contained(kit, wrong[name]) for name in FIVE_QUESTIONS)]
    times = []
    for seconds in (0, SLOW_SECONDS):
        shutil.rmtree(folder / "slow", ignore_errors=True)
        write(folder / "slow", {"hw.ipynb": notebook(*cells, SLOW_CELL.format(seconds))})
        times.append(class_seconds(folder / "slow", 1))
    print(f"With five wrong functions, a slow cell is paid for {(times[1] - times[0]) / SLOW_SECONDS:.1f} times")  # fmt: skip


def shares(kit, folder, options):
    print_shares(
        kit, make_class(folder / "class", synthetic_class(kit, options.sample, options.seed))
    )
    kit, _, paths = example_course(folder, "pandas", options.sample, options.seed)
    print_shares(kit, paths)


def scale(kit, folder, options):
    make_class(folder / "class", synthetic_class(kit, 100, options.seed))
    single = class_seconds(folder / "class", 1)
    double, memory = class_seconds_and_memory(folder / "class")
    again = class_seconds(folder / "class", JOBS, fresh=False)
    print(
        f"100 submissions: {single:.1f} s with 1 job; {double:.1f} s and {memory:.0f} MB with {JOBS} ({single / double:.2f} times as fast)"
    )
    print(f"The same class again, unchanged: {again:.2f} s ({again / double:.1%})", flush=True)
    make_class(folder / "large", synthetic_class(kit, options.large, options.seed))
    seconds, peak = class_seconds_and_memory(folder / "large")
    print(
        f"{options.large} submissions: {seconds:.0f} s and {peak:.0f} MB ({seconds / double:.2f} and {peak / memory:.2f} times those of 100)"
    )


def main():
    parts = compare, libraries, notebooks, shares, scale, commands, marking
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=[part.__name__ for part in parts])
    parser.add_argument(
        "--sample", type=int, default=40, help="submissions for each peer; a multiple of 4"
    )
    parser.add_argument("--every", type=int, default=1, help="peers between two runs of Precept")
    parser.add_argument("--large", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    kit = open_kit(ASSIGNMENT, announce=print)
    for part in parts:
        if options.only in (None, part.__name__):
            part(kit, options.folder.resolve(), options)


if __name__ == "__main__":
    main()
