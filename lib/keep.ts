/** Makes the value the map's newest entry, and lets the oldest go where there are then more than `most`. */
export function keep<K, V>(map: Map<K, V>, key: K, value: V, most: number): V {
  map.delete(key);
  if (map.set(key, value).size > most) map.delete(map.keys().next().value as K);
  return value;
}
