/**
 * A gateway's places for something, such as connections. Half of them are set aside, evenly, for each tenant, and the other
 * half go to whoever asks first. So one tenant can be busy, and cannot keep another out.
 */
export class Pool {
  readonly #used: Map<string, number>;
  readonly #reserved: number;

  constructor(
    private readonly size: number,
    tenants: string[],
  ) {
    this.#used = new Map(tenants.map((tenant) => [tenant, 0]));
    this.#reserved = size < tenants.length ? 0 : Math.max(1, Math.floor(size / 2 / tenants.length));
  }

  hasRoomFor(tenant: string): boolean {
    let taken = 0;
    for (const [other, used] of this.#used) taken += other === tenant ? used : Math.max(used, this.#reserved);
    return taken < this.size;
  }

  count(tenant: string, change: 1 | -1): void {
    this.#used.set(tenant, (this.#used.get(tenant) ?? 0) + change);
  }
}
