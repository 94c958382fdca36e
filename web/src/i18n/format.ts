// Figures and times as text. Nothing here takes null: what is unknown is not a figure.

export type Language = "en" | "zh-CN";

const SPANS = { en: ["d", "h", "m", "s"], "zh-CN": ["天", "小时", "分", "秒"] } as const;
const BYTES = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];

export class Format {
  private readonly numbers = new Map<string, Intl.NumberFormat>();
  private readonly dates = new Map<string, Intl.DateTimeFormat>();

  constructor(
    private readonly language: Language,
    private readonly timeZone?: string,
  ) {}

  /** With at most `digits` decimals. What is not zero never reads as zero. */
  number(value: number, digits = 2, leastDigits = 0): string {
    const smallest = 10 ** -digits;
    if (value > 0 && value < smallest / 2) return `<${this.number(smallest, digits)}`;
    const key = `${digits}.${leastDigits}`;
    const format =
      this.numbers.get(key) ??
      new Intl.NumberFormat(this.language, {
        maximumFractionDigits: digits,
        minimumFractionDigits: leastDigits,
      });
    this.numbers.set(key, format);
    return format.format(value);
  }

  readonly count = (value: number) => this.number(value);
  /** With two decimals, so that a column lines up. */
  readonly fixed = (value: number) => this.number(value, 2, 2);
  readonly percent = (ratio: number) => `${this.number(ratio * 100, 0)}%`;
  readonly celsius = (value: number) => `${this.number(value, 0)} °C`;
  readonly watts = (value: number) => `${this.number(value, 0)} W`;
  readonly ratio = (value: number, digits = 2) => `${this.number(value, digits)}×`;

  readonly bytes = (value: number): string => {
    let unit = 0;
    while (value / 1024 ** unit >= 1023.5 && unit < BYTES.length - 1) unit++;
    const amount = value / 1024 ** unit;
    return `${this.number(amount, amount < 100 ? 1 : 0)} ${BYTES[unit] ?? ""}`;
  };

  /** Without its unit where the total that follows has the same. */
  bytesBeside(value: number, total: number | null): string {
    const [amount = "", unit] = this.bytes(value).split(" ");
    const alike = total !== null && (value === 0 || this.bytes(total).split(" ")[1] === unit);
    return alike ? amount : this.bytes(value);
  }

  /** A resource's quantity as Kubernetes writes it, with amounts of storage in the usual units. */
  quantity(resource: string, text: string): string {
    const found = /^(\d+)(?:([KMGTP])i)?$/.exec(text);
    if (!found || !/^(memory|ephemeral-storage|hugepages-.*)$/.test(resource)) return text;
    return this.bytes(Number(found[1]) * 1024 ** " KMGTP".indexOf(found[2] ?? " "));
  }

  readonly linkSpeed = (megabits: number) =>
    megabits < 1000 ? `${this.number(megabits)}M` : `${this.number(megabits / 1000)}G`;

  /** In its largest unit and the next, cut off and never rounded up. */
  readonly span = (seconds: number, units = 2): string => {
    if (seconds > 0 && seconds < 1) return `<${this.span(1)}`;
    const whole = Math.max(0, Math.floor(seconds));
    const amounts = [whole / 86400, (whole / 3600) % 24, (whole / 60) % 60, whole % 60];
    const names = SPANS[this.language];
    const first = amounts.findIndex((amount, i) => amount >= 1 || i === 3);
    const parts = amounts
      .map((amount, i) => ({ amount: Math.floor(amount), name: names[i] ?? "" }))
      .slice(first, first + units)
      .filter(({ amount }, i) => amount > 0 || i === 0);
    const text = parts.map(({ amount, name }) => `${amount}${name}`);
    return this.language === "en" ? text.join(" ") : text.join("").replace(/分$/, "分钟");
  };

  private date(ms: number, key: string, options: Intl.DateTimeFormatOptions): string {
    if (!Number.isFinite(ms)) return "?";
    const format =
      this.dates.get(key) ??
      new Intl.DateTimeFormat(this.language, {
        hourCycle: "h23",
        timeZone: this.timeZone,
        ...options,
      });
    this.dates.set(key, format);
    return format.format(ms);
  }

  clock(ms: number): string {
    return this.date(ms, "clock", { hour: "2-digit", minute: "2-digit" });
  }

  day(ms: number): string {
    return this.date(ms, "day", { month: "short", day: "numeric" });
  }

  /** To the minute, and without the year if that is `now`'s. */
  moment(ms: number, now: number): string {
    const year = (time: number) => this.date(time, "year", { year: "numeric" });
    return year(ms) === year(now)
      ? `${this.day(ms)} ${this.clock(ms)}`
      : `${this.date(ms, "date", { dateStyle: "medium" })} ${this.clock(ms)}`;
  }

  /** To the second, with the zone. */
  fullMoment(ms: number): string {
    return this.date(ms, "full", { dateStyle: "medium", timeStyle: "long" });
  }
}
