"""Exit, fork and the number of threads, each in an interpreter of its own."""

import os

import pytest
from conftest import run_script


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("work", ["skipperfft.fft2(x)", "skipperfft.Plan('fftn', x, (67 + count, 1009))"])
def test_exit_while_daemon_threads_are_at_work(work: str, workers: int) -> None:
    script = f"""
        import itertools, threading, time

        def loop(started):
            x = np.ones((256, 256), complex)
            with skipperfft.set_workers({workers}):
                for count in itertools.count():
                    {work}
                    started.set()

        class SlowToGo:
            def __del__(self, sleep=time.sleep):
                sleep(0.1)

        # This keeps the interpreter in its finalisation until a thread asks for the GIL.
        np.slow = SlowToGo()
        for _ in range(2):
            threading.Thread(target=loop, args=[started := threading.Event()], daemon=True).start()
            started.wait()
        print("done")
        """
    assert run_script(script) == "done\n"


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="there is one core")
def test_one_worker_plans_on_one_thread() -> None:
    """OpenMP keeps the threads that it starts, so they can be counted afterwards."""
    script = """
        import os

        x = np.ones(100003, complex)
        counts = [len(os.listdir("/proc/self/task"))]
        for call in (
            lambda: skipperfft.fft(x, workers=1),
            lambda: skipperfft.fft(x, 100019, workers=1),
            lambda: skipperfft.fft(x, 100043, workers=1),
            lambda: skipperfft.fft(x, workers=1),
            lambda: skipperfft.Plan("fftn", x)(x, x),
            lambda: skipperfft.fft(x, 100049, workers=2),
        ):
            call()
            counts.append(len(os.listdir("/proc/self/task")))
        print([count - counts[0] for count in counts[1:]])
        """
    # The cache keeps only two plans, so the fourth call makes the first one's again.
    assert run_script(script, OMP_NUM_THREADS="2", SKIPPER_IDLE_PLAN_BYTES="0") == "[0, 0, 0, 0, 0, 1]\n"


def test_a_child_can_plan_whatever_its_parent_was_planning() -> None:
    script = """
        import itertools, os, signal, threading, time, warnings

        def plan_in_place(length):
            x = np.zeros(length, complex)
            skipperfft.Plan("fftn", x)(x, x)
            skipperfft.idct(x.real, norm="ortho")

        def loop():
            for length in itertools.cycle(range(3001, 4001, 2)):
                plan_in_place(length)

        warnings.simplefilter("ignore", DeprecationWarning)
        threading.Thread(target=loop, daemon=True).start()
        for _ in range(60):
            time.sleep(0.002)
            if not (child := os.fork()):
                signal.alarm(20)
                plan_in_place(1009)
                os._exit(0)
            if os.waitpid(child, 0)[1]:
                break
        else:
            print("none hung", flush=True)
        os._exit(0)
        """
    assert run_script(script) == "none hung\n"
