#!/usr/bin/env python3
"""seeded_launches.py MPI CHECK ROUNDS: compares dart-plan with a real launcher, on seeded launches.

MPI is one that with-mpi knows. CHECK is one of
  predict   a line gives each rank the planned host and CPUs, or both refuse it
  emit      so does each file and command that dart-plan writes for a plan
  fix       each fix launches, and clears its finding
It runs in the scratch folder of a test script. PLAN_SEED varies the launches.
"""
import glob
import json
import os
import random
import re
import shlex
import subprocess
import sys

HOSTS = ["a", "b", "c.pod.test", "d", "login"]
NODES = [
    "package:2 numa:2 l3:2 core:2 pu:2",
    "package:2 numa:1 l3:2 core:3 pu:1",
    "package:2 l3:1 numa:3 core:2 pu:2(indexes=2*12:1*2)",
    "package:1 numa:1 l3:1 core:6 pu:2",
    "package:4 numa:1 l3:1 core:3 pu:1",
    "package:1 numa:4 l3:1 core:5 pu:1",
    "package:3 numa:1 l3:3 core:1 pu:4",
    "package:2 [numa] [numa] l3:2 core:2 pu:1",
]
LAUNCHERS = {"openmpi": "openmpi", "openmpi5": "openmpi5", "mpich": "hydra", "mpich5": "hydra"}
CHECKS = ["predict", "emit", "fix"]
ROUNDS_A_NODE = 12


def expand(text):
    ranges = [[int(end) for end in part.split("-")] for part in text.split(",")]
    return [cpu for ends in ranges for cpu in range(ends[0], ends[-1] + 1)]


def save(path, lines):
    with open(path, "w") as file:
        file.writelines(line + "\n" for line in lines)


class Bed:
    """One kind of node, and one launcher."""

    def __init__(self, mpi, node, seed):
        self.mpi, self.node, self.launcher = mpi, node, LAUNCHERS[mpi]
        self.random = random.Random(seed)
        self.is_hydra = self.launcher == "hydra"
        self.command = "mpiexec.hydra" if self.is_hydra else "mpirun"
        self.cores, self.packages = (
            int(subprocess.check_output(["hwloc-calc", "-N", kind, "all"]))
            for kind in ("core", "package"))
        self.settings = {}
        self.errors = ""

    def pick(self, *choices):
        return self.random.choice(choices)

    def rarely(self, *choices):
        return self.pick(*choices) if self.random.random() < 0.2 else ""

    def run(self, words):
        done = subprocess.run(["timeout", "-k", "2", "10"] + words, stdin=subprocess.DEVNULL,
                              capture_output=True, text=True, errors="replace",
                              env={**os.environ, **self.settings})
        self.errors = done.stderr
        return done

    def dart_plan(self, flags, *more):
        return self.run(["dart-plan", "--local", "login", "--topology", self.node, "--launcher",
                         self.launcher, *shlex.split(flags), *more])

    def plan(self, flags):
        """Each rank's host and CPUs, or None."""
        done = self.dart_plan(flags, "--emit", "json")
        if done.returncode == 2:
            return None
        return [(self.as_seen(rank["host"]), expand(rank["cpus"]))
                for rank in json.loads(done.stdout)["ranks"]]

    def as_seen(self, host):
        keeps = self.mpi != "openmpi" or "OMPI_MCA_orte_keep_fqdn_hostnames" in self.settings
        return host if keeps else host.split(".")[0]

    def launch(self, line):
        """The same for a real launch. It also sets `threads`."""
        for stale in set(glob.glob("/run/bed/masks/*")) - {"/run/bed/masks/0"}:
            os.remove(stale)
        done = self.run(["bash", "-c", line + " print_mask"])
        rows = sorted((int(row[0]), row[1], expand(row[2]), row[3]) for row in
                      re.findall(r"^(\d+) (\S+) ([\d,]+) (\S+)$", done.stdout, re.MULTILINE))
        self.threads = rows[0][3] if rows else "-"
        return [row[1:3] for row in rows] if rows and done.returncode == 0 else None

    def draw_hosts(self):
        """Sets `slots`, and gives the flag."""
        names = self.random.sample(HOSTS, self.pick(1, 2, 2, 3, 3, 4))
        counts = self.pick([self.cores], [2], [4], range(1, 7), range(1, self.cores + 3))
        self.slots = {name: self.pick(*counts) for name in names}
        pairs = [f"{name}:{count}" for name, count in self.slots.items()]
        if self.random.random() < 0.4:
            return ("-hosts " if self.is_hydra else "--host ") + ",".join(pairs)
        save("hosts", pairs if self.is_hydra else
             [name if count == self.cores and self.mpi == "openmpi5" else
              f"{name} slots={count}" + self.rarely("", f" max_slots={count + 1}")
              for name, count in self.slots.items()])
        if self.is_hydra:
            return "-f hosts"
        return "--hostfile hosts" + (" --host " + pairs[-1] if self.random.random() < 0.05 else "")

    def draw_size(self):
        total = sum(self.slots.values())
        size = self.pick(0, 2, total, *(self.random.randint(1, total + 1) for _ in range(3)))
        return f"-n {min(size or total, 24)}" if size or total > 24 else ""

    def draw_rankfile(self):
        each = self.cores // self.packages
        lines = []
        for rank in range(self.pick(1, 2, 3, 5)):
            first, last = sorted(self.random.randrange(each) for _ in range(2))
            package = self.random.randrange(self.packages)
            slots = self.pick(f"{package}:{first}-{last}", f"{package}:*", f"{package}:{last}",
                              f"0:{first};{package}:{last}", f"{package}:{first},{last}"
                              if self.mpi == "openmpi5" else f"S{package}",
                              f"{first},{package * each + last}", rank, f"{rank}-{rank + 1}")
            lines.append(f"rank {rank}={self.pick(*self.slots)} slot={slots}")
        if self.random.random() < 0.3:
            self.random.shuffle(lines)
        save("ranks", lines)
        if self.mpi == "openmpi":
            return "--rankfile ranks"
        return (self.pick("--rankfile ranks", "--map-by rankfile:file=ranks") +
                self.pick("", " --bind-to :overload-allowed"))

    def draw_cpu_set(self):
        cpus = ",".join(map(str, self.random.sample(range(min(self.cores, 5)), self.pick(1, 2, 3))))
        ordered = (f"--cpu-list {cpus} --bind-to cpu-list:ordered" if self.mpi == "openmpi"
                   else f"--map-by pe-list={cpus}:ORDERED")
        return self.pick(f"--cpu-set {cpus}", "--cpu-set 1-2", ordered)

    def draw_policies(self):
        is_5 = self.mpi == "openmpi5"
        objects = ["core", "l3cache", "numa", "socket", "package" if is_5 else "socket"]
        mapping = self.pick("", "", "slot", "slot", "node", "node", "seq", "hwthread", *objects, *(
            f"ppr:{self.pick(1, 2, 3)}:{self.pick('node', 'node', *objects[1:])}"
            for _ in range(3)))
        modifiers = [self.rarely("PE=2", "PE=3"), self.rarely("PE=2", "SPAN", "SPAN"),
                     self.rarely("", "HWTCPUS" if is_5 else "", "OVERSUBSCRIBE")]
        modifiers = list({word[:2]: word for word in modifiers if word}.values())
        if mapping and modifiers:
            mapping += ":" + (":" if is_5 else ",").join(modifiers)
        rankings = ["fill", "span"] if is_5 else ["core", "socket", "socket:fill"]
        binding = self.pick(*[""] * 6, "none", "core", "core", "hwthread", *objects[1:])
        return {"map-by": mapping, "rank-by": self.rarely("slot", "node", *rankings),
                "bind-to": binding and binding + self.rarely("", ":overload-allowed")}

    def variable(self, policy):
        word = {"map-by": "mapping", "rank-by": "ranking", "bind-to": "binding"}[policy]
        if self.is_hydra:
            return "HYDRA_" + word.upper()
        part = "hwloc" if policy == "bind-to" else "rmaps"
        if self.mpi == "openmpi5":
            return f"PRTE_MCA_{part}_default_{word}_policy"
        return f"OMPI_MCA_{part}_base_{word}_policy"

    def state(self, policies):
        """As flags, or now and then as settings."""
        flags = []
        for policy, value in policies.items():
            way = self.pick(*["flag"] * 8, "variable", "flag" if self.is_hydra else "mca")
            if "=" in value and self.mpi == "openmpi5":
                way = "flag"  # its daemons fail on such a setting now and then
            if value and way == "variable":
                self.settings[self.variable(policy)] = value.replace("socket", "package") \
                    if self.mpi == "openmpi5" else value
            elif value and way == "mca":
                flags.append(f"--mca {self.variable(policy)[9:]} {value}")
            elif value:
                flags.append(f"{'-' if self.is_hydra else '--'}{policy} {value}")
        return " ".join(flags)

    def draw_hydra_flags(self):
        policies = {"bind-to": self.pick("", "core", "core:2", "hwthread", "numa", "socket"),
                    "map-by": self.rarely("socket", "numa")}
        size = self.draw_size()
        order = self.rarely("-ppn 1", "-ppn 3")
        if self.mpi == "mpich5" and self.random.random() < 0.2:
            hosts = list(range(len(self.slots))) * 2
            self.random.shuffle(hosts)
            size, order = f"-n {len(hosts) + 1}", "-rankmap 0," + ",".join(map(str, hosts))
        return f"{size} {order} {self.state(policies)}"

    def draw_flags(self):
        if self.is_hydra:
            return self.draw_hydra_flags()
        if self.random.random() < 0.1:
            name = "PRTE_MCA_prte" if self.mpi == "openmpi5" else "OMPI_MCA_orte"
            self.settings[name + "_keep_fqdn_hostnames"] = "true"
        kind = self.pick(*["policies"] * 9, "rankfile", "cpu-set", "shorthand")
        hwthreads = self.rarely("--use-hwthread-cpus")
        if kind == "rankfile":
            return f"{self.draw_rankfile()} {hwthreads}"
        if kind == "cpu-set":
            return f"{self.draw_cpu_set()} -n {self.pick(1, 2, 3, 4)} {hwthreads}"
        policies = self.draw_policies()
        shorthand = ""
        if kind == "shorthand":
            policies["map-by"] = policies["rank-by"] = ""
            shorthand = self.pick("-N 2", "--npersocket 1", "--bynode", "--cpus-per-proc 2")
        others = self.rarely("--oversubscribe", "--oversubscribe", "--nolocal")
        return f"{self.draw_size()} {shorthand} {self.state(policies)} {hwthreads} {others}"

    def compare(self, planned, line):
        """Yields whether it was launched, and what is wrong."""
        real = self.launch(line)
        return real is not None, real != planned and f"{line}\ngave {real}\nnot  {planned}"

    def predict(self):
        flags = f"{self.draw_hosts()} {self.draw_flags()}"
        planned = self.plan("--strict " + flags)
        why = self.errors
        if "and then starts none" in why:
            planned = None
        started, fault = self.compare(planned, f"{self.command} {flags}")
        yield started, fault and f"{fault}\n{why}"

    def emit(self):
        flags = f"{self.draw_hosts()} {self.draw_flags()}"
        if self.random.random() < 0.5:
            order = "-ppn 1" if self.is_hydra else "--map-by " + self.pick("node", "socket", "numa")
            flags = f"{self.draw_hosts()} --threads {self.pick(1, 2, 3, 4)} {self.rarely(order)}"
        planned = self.plan(flags)
        if planned is None or len(planned) > 32:
            return
        forms = {"machinefile": "-f", "hydra": "-f"} if self.is_hydra else \
            {"hostfile": "--hostfile", "rankfile": "--rankfile"}
        for form in ["command", *forms]:
            done = self.dart_plan(flags, "--emit", form)
            if "cannot express" in done.stderr:
                continue
            line = done.stdout.strip()
            if form != "command":
                save("emitted", [line])
                needs = re.findall("^# Launch with (.*)", line)
                unset = re.findall("start the launcher with (.*)", done.stderr)
                line = " ".join([*unset, self.command, forms[form], "emitted", *needs])
            real = self.launch(line)
            wanted = planned
            if real and form in ("hostfile", "machinefile"):
                real, wanted = ([host for host, _ in ranks] for ranks in (real, planned))
            yield True, real != wanted and f"{flags}: {line}\ngave {real}\nnot  {wanted}"

    def find(self, flags):
        done = self.dart_plan(flags, "--check", "--emit", "json")
        return json.loads(done.stdout) if done.returncode < 2 else {"findings": []}

    def diagnose(self, ranks):
        """The findings of a real launch, from a plan with its masks."""
        masks = {}
        for host, cpus in ranks:
            masks.setdefault(host, []).append("+".join(map(str, cpus)))
        save("seen", [f"{host}:{len(own)} binding=user:{','.join(own)}"
                      for host, own in masks.items()])
        found = self.find(f"--launcher hydra -f seen -x OMP_NUM_THREADS={self.threads}")
        return [finding["id"] for finding in found["findings"]]

    def fix(self):
        hosts = self.draw_hosts()
        flags = f"{hosts} {self.draw_flags()}"
        self.settings = {"OMP_NUM_THREADS": str(self.pick(1, 1, 2, 3, 4, 6))}
        plan = self.find(flags)
        if "rankfile" in flags and plan["findings"]:  # it gave the slots, and the fix replaces it
            hosts = "--host " + ",".join(f"{it['name']}:{it['slots']}" for it in plan["hosts"])
        for finding in plan["findings"]:
            is_full = any(host["state"] == "oversubscribed" for host in plan["hosts"])
            fix = finding["fix"][self.launcher]
            line = " ".join([self.command, "" if "-host" in fix else hosts,
                             "" if "-n " in fix else f"-n {plan['num_ranks']}",
                             *re.findall("--nolocal", flags),
                             "--oversubscribe" * (is_full and self.launcher != "hydra"), fix])
            real = self.launch(line)
            errors = self.errors
            admits = re.search(f"leaves? [^.]*{finding['id']}", json.dumps(finding))
            fault = "does not launch" if real is None else \
                finding["id"] in self.diagnose(real) and not admits and f"gave {real}"
            self.errors = errors
            yield True, fault and f"{flags}: the fix for {finding['id']}, {line}, {fault}"


def run_inside(mpi, check, rounds, node, seed):
    """Prints a line of JSON for each comparison."""
    bed = Bed(mpi, node, seed)
    for _ in range(int(rounds)):
        bed.settings = {}
        save("hosts", [])
        for started, fault in getattr(bed, check)():
            with open("hosts") as hosts:
                context = f"on {node}, with {bed.settings} and the hosts {hosts.readlines()}"
            print(json.dumps([started, fault and f"{context}:\n{fault}\n{bed.errors[:400]}"]))


def main(mpi, check, rounds):
    seed = int(os.environ.get("PLAN_SEED", "1"))
    rounds = int(rounds)
    results = []
    for batch, first in enumerate(range(0, rounds, ROUNDS_A_NODE)):
        node = NODES[(seed + batch + CHECKS.index(check)) % len(NODES)]
        lines = subprocess.check_output(
            ["with-mpi", mpi, "with-node", node, "with-hosts", *HOSTS, "--", sys.executable,
             __file__, mpi, check, str(min(ROUNDS_A_NODE, rounds - first)), node,
             f"{seed}/{batch}"],
            env={**os.environ, "LOCAL_HOST": "login"})
        results += map(json.loads, lines.splitlines())
    faults = [fault for _, fault in results if fault]
    started = sum(started for started, _ in results)
    print(*faults, f"{mpi}, {check}: {len(results) - len(faults)} of {len(results)} agree, "
          f"and {started} were no refusal", sep="\n\n")
    return 1 if len(faults) > len(results) // 100 or started == 0 else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 4 else run_inside(*sys.argv[1:]))
