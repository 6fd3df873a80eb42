// Reads the tables that compression.py writes. They stay as codes; only the rows that a chart shows become objects.

async function unpack({ length, isDeflated, columns }) {
  const table = {};
  for (const [name, { bytes, values, scale, offset }] of Object.entries(columns)) {
    const planes = isDeflated ? await inflate(bytes) : fromBase64(bytes);
    const width = planes.length / length;
    const codes = width === 1 ? planes : new (width > 4 ? Float64Array : Uint32Array)(length);
    for (let plane = 0; width > 1 && plane < width; plane++) {
      const weight = 256 ** plane;
      for (let row = 0; row < length; row++) codes[row] += planes[plane * length + row] * weight;
    }
    const decode = (code) => (code === 0 ? null : values ? values[code - 1] : (code + offset) / scale);
    table[name] = { codes, decode };
  }
  return { length, table };
}

function fromBase64(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

async function inflate(base64) {
  const stream = new Blob([fromBase64(base64)]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

async function inflateJson(base64) {
  return JSON.parse(new TextDecoder().decode(await inflate(base64)));
}

// The code of each value that a column has among the given rows.
function codesByValue({ codes, decode }, rows) {
  const found = new Set();
  for (const row of rows) found.add(codes[row]);
  return new Map(Array.from(found, (code) => [decode(code), code]));
}

function asObjects(table, rows) {
  const columns = Object.entries(table);
  return Array.from(rows, (row) =>
    Object.fromEntries(columns.map(([name, { codes, decode }]) => [name, decode(codes[row])])),
  );
}
