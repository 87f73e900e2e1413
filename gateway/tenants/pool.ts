/**
 * A gateway's places for something, such as connections. Half of them are set aside, evenly, for each tenant, and the other
 * half go to whoever asks first. So one tenant can be busy, and cannot keep another out.
 */
export class Pool {
  readonly #used = new Map<string, number>();
  #tenants: string[] = [];

  constructor(private readonly size: number) {}

  shareAmong(tenants: string[]): void {
    this.#tenants = tenants;
  }

  /** `arriving` has the tenant of each place that is about to be taken. */
  hasRoomFor(tenant: string, arriving: string[] = []): boolean {
    const count = this.#tenants.length;
    const reserved = this.size < count ? 0 : Math.max(1, Math.floor(this.size / 2 / count));
    const usedBy = (name: string): number => (this.#used.get(name) ?? 0) + arriving.filter((each) => each === name).length;
    let taken = 0;
    for (const other of this.#tenants) taken += Math.max(usedBy(other), other === tenant ? 0 : reserved);
    return taken < this.size;
  }

  count(tenant: string, change: 1 | -1): void {
    const used = (this.#used.get(tenant) ?? 0) + change;
    if (used > 0) this.#used.set(tenant, used);
    else this.#used.delete(tenant);
  }
}
