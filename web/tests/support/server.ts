import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const BINARY =
  process.env.XPUVIEW ?? fileURLToPath(new URL("../../../build/xpuview", import.meta.url));

/** A real `xpuview serve`, on a free port of loopback. */
export class Server {
  /** Of the console, with the base path and a slash at the end. */
  url = "";
  private process?: ChildProcess;

  private constructor(private readonly flags: string[]) {}

  static async start(...flags: string[]): Promise<Server> {
    const server = new Server(flags);
    await server.run();
    return server;
  }

  /** Starts it, on the same port if it has run before, and waits until it is ready. */
  async run(): Promise<void> {
    const listen = this.url ? new URL(this.url).host : "127.0.0.1:0";
    const child = spawn(BINARY, ["serve", ...this.flags, "--listen", listen], {
      stdio: ["ignore", "ignore", "pipe"],
    });
    this.process = child;
    const log: string[] = [];
    await new Promise<void>((resolve, reject) => {
      child.on("error", reject).on("close", () => {
        reject(new Error(`${BINARY} ended:\n${log.join("\n")}`));
      });
      createInterface(child.stderr).on("line", (line) => {
        log.push(line);
        if (!line.startsWith("{")) return;
        const entry = JSON.parse(line) as { message: string; console?: string };
        if (entry.console) this.url = entry.console;
        if (entry.message === "ready") resolve();
      });
    });
  }

  /** SIGSTOP makes it hang, and SIGCONT go on. */
  signal(name: "SIGSTOP" | "SIGCONT"): void {
    this.process?.kill(name);
  }

  async stop(): Promise<void> {
    const child = this.process;
    this.process = undefined;
    if (!child || child.exitCode !== null || child.signalCode !== null) return;
    // Not SIGKILL, which would leave its temporary ledger behind.
    child.kill("SIGCONT");
    child.kill("SIGTERM");
    await once(child, "exit");
  }

  async text(path: string): Promise<string> {
    const response = await fetch(this.url + path);
    const text = await response.text();
    if (!response.ok) throw new Error(`${path}: ${response.status} ${text}`);
    return text;
  }

  async get<T>(path: string): Promise<T> {
    return JSON.parse(await this.text(path)) as T;
  }

  async items<T>(path: string): Promise<T[]> {
    return (await this.get<{ items: T[] }>(path)).items;
  }
}
