#include "layer/objects/memory.h"

#include "layer/objects/context.h"
#include "layer/objects/mappings.h"

static void retire(struct object *object)
{
    mappings_abandon(object);
}

static void destroy(struct object *object)
{
    const struct memory *memory = (struct memory *)object;
    object_drop(memory->init_state);
    object_drop(memory->storage);
    object_drop(memory->backing);
}

const struct object_class memory_class = {
    .name = "memory object", .size = sizeof(struct memory), .retire = retire, .destroy = destroy};

static void add_image_facts(cl_mem handle, struct memory_facts *facts)
{
    const cl_mem_object_type type = facts->type;
    driver.clGetImageInfo(handle, CL_IMAGE_FORMAT, sizeof facts->format, &facts->format, NULL);
    facts->pixel_size = QUERY(size_t, clGetImageInfo, handle, CL_IMAGE_ELEMENT_SIZE);
    facts->lengths[facts->axes++] = QUERY(size_t, clGetImageInfo, handle, CL_IMAGE_WIDTH);
    if (type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY ||
        type == CL_MEM_OBJECT_IMAGE3D)
        facts->lengths[facts->axes++] = QUERY(size_t, clGetImageInfo, handle, CL_IMAGE_HEIGHT);
    if (type == CL_MEM_OBJECT_IMAGE3D)
        facts->lengths[facts->axes++] = QUERY(size_t, clGetImageInfo, handle, CL_IMAGE_DEPTH);
    else if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
        facts->lengths[facts->axes++] = QUERY(size_t, clGetImageInfo, handle, CL_IMAGE_ARRAY_SIZE);
}

struct memory_facts memory_facts_of(cl_mem handle)
{
    struct memory_facts facts = {
        .type = QUERY(cl_mem_object_type, clGetMemObjectInfo, handle, CL_MEM_TYPE),
        .flags = QUERY(cl_mem_flags, clGetMemObjectInfo, handle, CL_MEM_FLAGS),
        .size = QUERY(size_t, clGetMemObjectInfo, handle, CL_MEM_SIZE)};
    facts.offset = QUERY(size_t, clGetMemObjectInfo, handle, CL_MEM_OFFSET);
    facts.start =
        facts.offset | (uintptr_t)QUERY(void *, clGetMemObjectInfo, handle, CL_MEM_HOST_PTR);
    if (facts.type != CL_MEM_OBJECT_BUFFER && facts.type != CL_MEM_OBJECT_PIPE)
        add_image_facts(handle, &facts);
    return facts;
}

/* An object that shares another's bytes inherits its access, unless it has its own. */
void track_memory(cl_mem handle, cl_context context, cl_mem shared)
{
    const cl_mem_flags access = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
    HELD struct memory *whole = object_find(&memory_class, shared);
    HELD struct context *owner = object_find(&context_class, context);
    HELD struct memory *memory = object_new(&memory_class, whole ? (void *)whole : owner);
    if (!memory)
        return;
    memory->facts = memory_facts_of(handle);
    if (whole && !(memory->facts.flags & access))
        memory->facts.flags |= whole->facts.flags & access;
    memory->facts.is_part = shared && memory->facts.type == CL_MEM_OBJECT_BUFFER;
    if (whole)
        memory->facts.start |= whole->facts.start;
    if (!shared && memory->facts.flags & CL_MEM_USE_HOST_PTR)
        memory->host = QUERY(void *, clGetMemObjectInfo, handle, CL_MEM_HOST_PTR);
    if (memory->facts.axes) {
        memory->has_levels = QUERY(cl_uint, clGetImageInfo, handle, CL_IMAGE_NUM_MIP_LEVELS) > 1;
        memory->row_pitch = shared ? QUERY(size_t, clGetImageInfo, handle, CL_IMAGE_ROW_PITCH) : 0;
    }
    object_publish(memory, handle);
}

struct memory *whole_of(struct memory *memory, size_t *offset)
{
    for (; parent_memory(memory); memory = parent_memory(memory))
        *offset += memory->facts.is_part ? memory->facts.offset : 0;
    return memory;
}
