/* Kernels whose indices pass through helpers, structs, vector lanes, tables, bit operations and
 * memory. workloads.c makes their arguments. */

/* ---- A lattice Boltzmann step, D3Q19, in place ---- */

#define Q 19

typedef struct {
    uint nx, ny, nz;
} Grid;

enum { FLUID, WALL };

/* Opposite directions stand side by side. */
__constant int3 velocity[Q] = {
    (int3)(0, 0, 0),  (int3)(1, 0, 0),  (int3)(-1, 0, 0),  (int3)(0, 1, 0),  (int3)(0, -1, 0),
    (int3)(0, 0, 1),  (int3)(0, 0, -1), (int3)(1, 1, 0),   (int3)(-1, -1, 0), (int3)(1, 0, 1),
    (int3)(-1, 0, -1), (int3)(0, 1, 1), (int3)(0, -1, -1), (int3)(1, -1, 0), (int3)(-1, 1, 0),
    (int3)(1, 0, -1), (int3)(-1, 0, 1), (int3)(0, 1, -1),  (int3)(0, -1, 1)};

float weight(int q)
{
    return q == 0 ? 1.0f / 3 : q < 7 ? 1.0f / 18 : 1.0f / 36;
}

uint3 position(Grid grid, uint cell)
{
    const uint in_plane = cell % (grid.nx * grid.ny);
    return (uint3)(in_plane % grid.nx, in_plane / grid.nx, cell / (grid.nx * grid.ny));
}

void find_neighbours(const Grid *grid, uint cell, uint *neighbours)
{
    const uint3 at = position(*grid, cell);
    for (int q = 0; q < Q; q++) {
        const int3 c = velocity[q];
        const uint x = (at.x + grid->nx + c.x) % grid->nx;
        const uint y = (at.y + grid->ny + c.y) % grid->ny;
        const uint z = (at.z + grid->nz + c.z) % grid->nz;
        neighbours[q] = x + (y + z * grid->ny) * grid->nx;
    }
}

size_t slot(const Grid *grid, uint cell, int q)
{
    return (size_t)q * grid->nx * grid->ny * grid->nz + cell;
}

/* Each pair of opposite populations trades places at every step, which does the streaming. */
__kernel void lattice(__global float *populations, __global const uchar *flags, uint nx, uint ny,
                      uint nz, float omega, ulong t)
{
    const Grid grid = {nx, ny, nz};
    const uint cell = get_global_id(0);
    if (cell >= nx * ny * nz || flags[cell] == WALL)
        return;
    uint neighbours[Q];
    find_neighbours(&grid, cell, neighbours);

    float f[Q];
    f[0] = populations[slot(&grid, cell, 0)];
    for (int q = 1; q < Q; q += 2) {
        f[q] = populations[slot(&grid, cell, t % 2 ? q : q + 1)];
        f[q + 1] = populations[slot(&grid, neighbours[q], t % 2 ? q + 1 : q)];
    }
    float density = 0;
    float3 u = 0;
    for (int q = 0; q < Q; q++) {
        density += f[q];
        u += f[q] * convert_float3(velocity[q]);
    }
    u /= density;
    for (int q = 0; q < Q; q++) {
        const float cu = 3 * dot(convert_float3(velocity[q]), u);
        f[q] += omega * (weight(q) * density * (1 + cu + cu * cu / 2 - 1.5f * dot(u, u)) - f[q]);
    }
    populations[slot(&grid, cell, 0)] = f[0];
    for (int q = 1; q < Q; q += 2) {
        populations[slot(&grid, neighbours[q], t % 2 ? q + 1 : q)] = f[q];
        populations[slot(&grid, cell, t % 2 ? q : q + 1)] = f[q + 1];
    }
}

/* ---- A matrix of compressed sparse rows, times a vector ---- */

__kernel void sparse(__global float *y, __global const int *row_starts, __global const int *columns,
                     __global const float *values, __global const float *x, int rows)
{
    const int row = get_global_id(0);
    if (row >= rows)
        return;
    float sum = 0;
    for (int at = row_starts[row]; at < row_starts[row + 1]; at++)
        sum += values[at] * x[columns[at]];
    y[row] = sum;
}

/* ---- A scatter by a permutation ---- */

__kernel void permute(__global float *out, __global const float *in, __global const uint *places,
                      uint count)
{
    const uint i = get_global_id(0);
    if (i < count)
        out[places[i]] = in[i];
}

/* ---- One colour of a red-black relaxation, with a work-item for each point of that colour ---- */

int point_index(int2 point, int2 size)
{
    return point.y * size.x + point.x;
}

bool is_interior(int2 point, int2 size)
{
    return point.x > 0 && point.y > 0 && point.x < size.x - 1 && point.y < size.y - 1;
}

__kernel void redblack(__global float *u, __global const float *source, int2 size, float omega,
                       int colour)
{
    int2 point = (int2)(get_global_id(0), get_global_id(1));
    point.x = 2 * point.x + ((point.y + colour) & 1);
    if (!is_interior(point, size))
        return;
    const float around =
        u[point_index(point + (int2)(1, 0), size)] + u[point_index(point - (int2)(1, 0), size)] +
        u[point_index(point + (int2)(0, 1), size)] + u[point_index(point - (int2)(0, 1), size)];
    const int centre = point_index(point, size);
    u[centre] += omega * (0.25f * (around + source[centre]) - u[centre]);
}

/* ---- One step of a bitonic sort ---- */

void order_pair(uint *first, uint *second, bool ascending)
{
    if ((*first > *second) == ascending) {
        const uint kept = *first;
        *first = *second;
        *second = kept;
    }
}

__kernel void bitonic(__global uint *keys, uint block, uint distance)
{
    const uint pair = get_global_id(0);
    const uint low = ((pair & ~(distance - 1)) << 1) | (pair & (distance - 1));
    const uint high = low ^ distance;
    uint a = keys[low], b = keys[high];
    order_pair(&a, &b, (low & block) == 0);
    keys[low] = a;
    keys[high] = b;
}

/* ---- Transforms of 256 points, each by one work-group in local memory ---- */

#define LOG_POINTS 8
#define POINTS (1 << LOG_POINTS)

typedef struct {
    uint top, bottom, twiddle;
} Butterfly;

uint reverse_bits(uint index, uint bits)
{
    uint reversed = 0;
    for (uint bit = 0; bit < bits; bit++)
        reversed = reversed << 1 | (index >> bit & 1);
    return reversed;
}

Butterfly butterfly_of(uint item, uint stage)
{
    const uint span = 1u << stage, within = item & (span - 1);
    Butterfly butterfly;
    butterfly.top = (item >> stage << (stage + 1)) + within;
    butterfly.bottom = butterfly.top + span;
    butterfly.twiddle = within << (LOG_POINTS - 1 - stage);
    return butterfly;
}

float2 complex_product(float2 a, float2 b)
{
    return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

__kernel void fft(__global float2 *out, __global const float2 *in, __constant float2 *twiddles)
{
    __local float2 points[POINTS];
    const uint item = get_local_id(0);
    in += get_group_id(0) * POINTS;
    out += get_group_id(0) * POINTS;
    for (uint i = item; i < POINTS; i += get_local_size(0))
        points[reverse_bits(i, LOG_POINTS)] = in[i];
    for (uint stage = 0; stage < LOG_POINTS; stage++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        const Butterfly b = butterfly_of(item, stage);
        const float2 top = points[b.top];
        const float2 turned = complex_product(points[b.bottom], twiddles[b.twiddle]);
        points[b.top] = top + turned;
        points[b.bottom] = top - turned;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[item] = points[item];
    out[item + POINTS / 2] = points[item + POINTS / 2];
}

/* ---- A hash in the manner of BLAKE2s, of messages of up to 64 bytes ---- */

typedef struct {
    uint words[16];
    uint length;
} Message;

typedef struct {
    uint v[16], m[16];
} HashState;

/* The four words of the state that each step of a round mixes: columns, then diagonals. */
__constant uchar4 quarters[8] = {(uchar4)(0, 4, 8, 12),  (uchar4)(1, 5, 9, 13),
                                 (uchar4)(2, 6, 10, 14), (uchar4)(3, 7, 11, 15),
                                 (uchar4)(0, 5, 10, 15), (uchar4)(1, 6, 11, 12),
                                 (uchar4)(2, 7, 8, 13),  (uchar4)(3, 4, 9, 14)};

__constant uchar schedule[4][16] = {{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
                                    {3, 8, 13, 2, 7, 12, 1, 6, 11, 0, 5, 10, 15, 4, 9, 14},
                                    {10, 1, 8, 15, 6, 13, 4, 11, 2, 9, 0, 7, 14, 5, 12, 3},
                                    {5, 0, 11, 6, 1, 12, 7, 2, 13, 8, 3, 14, 9, 4, 15, 10}};

void mix_words(uint *v, uchar4 at, uint word, uint first_turn, uint second_turn)
{
    v[at.x] += v[at.y] + word;
    v[at.w] = rotate(v[at.w] ^ v[at.x], first_turn);
    v[at.z] += v[at.w];
    v[at.y] = rotate(v[at.y] ^ v[at.z], second_turn);
}

void load_message(HashState *state, __global const Message *message)
{
    for (uint i = 0; i < 16; i++) {
        state->v[i] = 0x9e3779b9u * (i + 1);
        state->m[i] = 4 * i < message->length ? message->words[i] : 0;
    }
    state->v[12] ^= message->length;
}

__kernel void hash(__global uint *digests, __global const Message *messages, uint count)
{
    const uint id = get_global_id(0);
    if (id >= count)
        return;
    HashState state;
    load_message(&state, &messages[id]);
#pragma unroll
    for (int round = 0; round < 8; round++) {
#pragma unroll
        for (int step = 0; step < 8; step++) {
            mix_words(state.v, quarters[step], state.m[schedule[round % 4][2 * step]], 16, 20);
            mix_words(state.v, quarters[step], state.m[schedule[round % 4][2 * step + 1]], 24, 25);
        }
    }
    for (int i = 0; i < 8; i++)
        digests[id * 8 + i] = state.v[i] ^ state.v[i + 8];
}

/* ---- A matrix product, in tiles of local memory and blocks of registers ---- */

#define TILE 32
#define DEPTH 16
#define BLOCK 4
#define ITEMS (TILE / BLOCK)

typedef struct {
    __global const float *data;
    int rows, columns;
} Matrix;

float element(Matrix matrix, int row, int column)
{
    return row < matrix.rows && column < matrix.columns ? matrix.data[row * matrix.columns + column]
                                                        : 0;
}

void load_tile(__local float *tile, Matrix matrix, int2 corner, int2 shape)
{
    const int own = get_local_id(1) * ITEMS + get_local_id(0);
    for (int i = own; i < shape.x * shape.y; i += ITEMS * ITEMS)
        tile[i] = element(matrix, corner.y + i / shape.x, corner.x + i % shape.x);
}

__kernel void blocked(__global float *c, __global const float *a, __global const float *b, int m,
                      int n, int k)
{
    __local float left[TILE * DEPTH], right[DEPTH * TILE];
    const Matrix first = {a, m, k}, second = {b, k, n};
    const int2 corner = (int2)(get_group_id(0), get_group_id(1)) * TILE;
    const int2 own = (int2)(get_local_id(0), get_local_id(1));
    float sums[BLOCK][BLOCK] = {{0}};
    for (int start = 0; start < k; start += DEPTH) {
        load_tile(left, first, (int2)(start, corner.y), (int2)(DEPTH, TILE));
        load_tile(right, second, (int2)(corner.x, start), (int2)(TILE, DEPTH));
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int d = 0; d < DEPTH; d++)
            for (int i = 0; i < BLOCK; i++)
                for (int j = 0; j < BLOCK; j++)
                    sums[i][j] +=
                        left[(own.y + i * ITEMS) * DEPTH + d] * right[d * TILE + own.x + j * ITEMS];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int i = 0; i < BLOCK; i++)
        for (int j = 0; j < BLOCK; j++) {
            const int2 at = corner + own + (int2)(j, i) * ITEMS;
            if (at.y < m && at.x < n)
                c[at.y * n + at.x] = sums[i][j];
        }
}
