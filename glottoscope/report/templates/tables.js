// Reads the tables that compression.py writes. They stay as codes; only the rows that a chart shows become objects.

async function unpack({ length, columns }) {
  const table = {};
  for (const [name, { bytes, values, scale, offset }] of Object.entries(columns)) {
    const planes = await inflate(bytes);
    const width = planes.length / length;
    const codes = width === 1 ? planes : new Float64Array(length);
    for (let plane = 0; width > 1 && plane < width; plane++) {
      const weight = 256 ** plane;
      for (let row = 0; row < length; row++) codes[row] += planes[plane * length + row] * weight;
    }
    const decode = (code) => (code === 0 ? null : values ? values[code - 1] : (code + offset) / scale);
    table[name] = { codes, decode };
  }
  return table;
}

async function inflate(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

// Each value of a column among the given rows, with its code and its number of rows.
function distinct({ codes, decode }, rows) {
  const counts = new Map();
  for (const row of rows) counts.set(codes[row], (counts.get(codes[row]) ?? 0) + 1);
  return Array.from(counts, ([code, count]) => ({ code, count, value: decode(code) }));
}

function asObjects(table, rows) {
  const columns = Object.entries(table);
  return Array.from(rows, (row) =>
    Object.fromEntries(columns.map(([name, { codes, decode }]) => [name, decode(codes[row])])),
  );
}
