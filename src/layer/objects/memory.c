#include "layer/objects/memory.h"

#include "layer/objects/mappings.h"
#include "layer/objects/svm.h"

static void retire(struct object *object)
{
    const struct memory *memory = (struct memory *)object;
    mappings_abandon(object);
    if (memory->address)
        svm_forget(memory->address);
}

static void destroy(struct object *object)
{
    const struct memory *memory = (struct memory *)object;
    object_drop(memory->init_state);
    object_drop(memory->storage);
    object_drop(memory->contents);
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

struct memory *whole_of(struct memory *memory, size_t *offset)
{
    for (; parent_memory(memory); memory = parent_memory(memory))
        *offset += memory->facts.is_part ? memory->facts.offset : 0;
    return memory;
}

size_t shadowed_image_size(const struct memory *image)
{
    size_t size = image && !image->has_levels ? image->facts.pixel_size : 0;
    if (!size || size & (size - 1) || size > 16)
        return 0;
    for (unsigned i = 0; i < image->facts.axes; i++)
        size *= image->facts.lengths[i];
    return size;
}

bool retain_if_alive(struct memory *memory)
{
    if (!object_pin(&memory->object))
        return false;
    const cl_int status = driver.clRetainMemObject(memory->object.handle);
    memory->object.pins--;
    return status == CL_SUCCESS;
}
