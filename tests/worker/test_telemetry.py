from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from tests.worker.fake_nvml import pynvml as fake
from warpboard.bench import Gpu
from warpboard.worker import driver, energy, facts, jetson, nvml, telemetry

ORIN = {
    "etc/nv_tegra_release": "# R36 (release)",
    "etc/nvpmodel.conf": "# < POWER_MODEL ID=id_num NAME=mode_name >\n< POWER_MODEL ID=2 NAME=MODE_30W >",
    "var/lib/nvpmodel/status": "pmode:0002",
    "proc/meminfo": "MemTotal:       3000 kB\nMemFree:        500 kB\nMemAvailable:   1000 kB",
    "sys/class/devfreq/15340000.vic/cur_freq": "115200000",
    "sys/class/devfreq/17000000.gpu/cur_freq": "612000000",
    "sys/class/devfreq/17000000.gpu/max_freq": "624750000",
    "sys/class/thermal/thermal_zone0/type": "cpu-thermal",
    "sys/class/thermal/thermal_zone0/temp": "60000",
    "sys/class/thermal/thermal_zone1/type": "gpu-thermal",
    "sys/class/thermal/thermal_zone1/temp": "48500",
    "sys/class/thermal/cooling_device0/type": "pwm-fan",
    "sys/class/thermal/cooling_device0/cur_state": "2",
    "sys/class/thermal/cooling_device1/type": "devfreq-17000000.gpu",
    "sys/class/thermal/cooling_device1/cur_state": "0",
    "sys/class/hwmon/hwmon1/name": "ina3221",
    "sys/class/hwmon/hwmon1/in1_label": "VDD_CPU_CV",
    "sys/class/hwmon/hwmon1/in2_label": "VDD_GPU_SOC",
    "sys/class/hwmon/hwmon1/in2_input": "20000",
    "sys/class/hwmon/hwmon1/curr2_input": "400",
    "sys/class/hwmon/hwmon2/oc3_event_cnt": "7",
}


@pytest.fixture
def board(tmp_path, monkeypatch):
    for name, text in ORIN.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(jetson, "ROOT", tmp_path)
    return tmp_path


@pytest.fixture
def v100(monkeypatch, tmp_path):
    monkeypatch.setattr(nvml, "pynvml", fake)
    monkeypatch.setattr(driver, "describe", lambda index: None)
    monkeypatch.setattr(jetson, "ROOT", tmp_path)
    return lambda query, answer: monkeypatch.setitem(fake.ANSWERS, f"nvmlDeviceGet{query}", lambda _: answer)


def watched(sensors, meanwhile=lambda: None):
    with telemetry.watch(sensors) as watch:
        meanwhile()
    return watch


def test_a_card_is_described_and_read_through_nvml(v100):
    found = facts.survey()
    gpu = found.devices["gpu0"]
    assert (gpu.name, gpu.machine, gpu.properties) == ("Tesla V100", "GPU-1234", {"power_limit_w": 300})
    watch = watched(found.sensors)
    assert watch.facts() == {
        **{"sm_clock_mhz": 1380, "min_sm_clock_mhz": 1380, "memory_clock_mhz": 877, "power_w": 250.5},
        **{"temperature_c": 83, "peak_memory_bytes": 2**30, "other_processes": 0},
    }
    assert watch.flags() == {}, "idleness is no throttling"


def test_throttling_and_company_are_flagged_with_remedies(v100):
    v100("CurrentClocksThrottleReasons", 0x04 | 0x20)
    v100("ComputeRunningProcesses", ["ours", "theirs"])
    watch = telemetry.Watch(facts.survey().sensors, own_processes=1)
    watch.read()
    assert (watch.facts()["throttle_reasons"], watch.facts()["other_processes"]) == ("power, thermal", 1)
    assert "cooling" in watch.flags()["throttled"]
    assert "--gpu" in watch.flags()["shared"]


def test_a_jetson_is_read_from_sysfs(board):
    found = facts.describe(Gpu("Orin", 87, 16, 2**22, 163 * 1024, 2**36, True), facts.find_sensors(None), "m")
    expected = {"power_mode": "MODE_30W", "max_sm_clock_mhz": 624.75, "power_rail": "VDD_GPU_SOC"}
    assert found.devices["gpu0"].properties.items() >= expected.items()
    watch = watched(found.sensors)
    expected = {"sm_clock_mhz": 612, "power_w": 8, "temperature_c": 48.5, "peak_memory_bytes": 2000 * 1024}
    assert watch.facts().items() >= expected.items()
    assert watch.flags() == {}


@pytest.mark.parametrize(
    ("file", "reason"),
    [("thermal/cooling_device1/cur_state", "thermal"), ("hwmon/hwmon2/oc3_event_cnt", "power-brake")],
)
def test_a_jetson_that_slows_down_is_flagged(board, file, reason):
    watch = watched(facts.find_sensors(None), lambda: (board / "sys/class" / file).write_text("8\n"))
    assert watch.facts()["throttle_reasons"] == reason


def test_a_sensor_that_cannot_be_read_is_left_out(board):
    (board / "sys/class/thermal/thermal_zone1/temp").unlink()
    assert "temperature_c" not in watched(facts.find_sensors(None)).facts()


@pytest.mark.parametrize("has_counter", [True, False])
def test_energy_is_power_times_the_seconds_of_a_call(monkeypatch, has_counter):
    """On a simulated clock: 4 ms a call at 200 W, and a counter that ticks ten times a second."""
    now, readers = [0.0], []

    def call():
        now[0] += 0.004
        readers[0]()

    monkeypatch.setattr(energy, "time", SimpleNamespace(perf_counter=lambda: now[0]))
    monkeypatch.setattr(energy, "polling", lambda read, _: nullcontext(readers.append(read)))
    counter = (lambda: 5000 + 20 * int(now[0] * 10)) if has_counter else lambda: None
    sensors = SimpleNamespace(joules=counter, watts=lambda: 200)
    assert energy.joules_per_call(sensors, call, lambda: None) == pytest.approx(0.8, rel=0.02)
