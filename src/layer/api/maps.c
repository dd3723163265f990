/* Maps and unmaps. */
#include "layer/api/shared.h"
#include "layer/objects/svm.h"

enum { MAP_WRITES = CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION };

static void check_map_flags(struct call *call, cl_map_flags flags)
{
    if (flags & ~(cl_map_flags)(CL_MAP_READ | MAP_WRITES))
        MISTAKE(CL_INVALID_VALUE, "pass CL_MAP_ flags, not CL_MEM_ ones",
                "is given the flags %#llx", (unsigned long long)flags);
    else if (flags & CL_MAP_WRITE_INVALIDATE_REGION && has_several(flags))
        MISTAKE(
            CL_INVALID_VALUE, "choose one; the flags here are the CL_MAP_ ones",
            "is given CL_MAP_WRITE_INVALIDATE_REGION together with CL_MAP_READ or CL_MAP_WRITE");
    call->mapping.writes = flags & MAP_WRITES;
}

static void check_memory_map(struct call *call, struct memory *memory)
{
    struct mapping *mapping = &call->mapping, other;
    check_map_flags(call, NUMBER(3));
    if (call->function == ID_clEnqueueMapImage)
        take_pixels(call, &call->from, memory, POINTER(4), POINTER(5));
    else if (NUMBER(5))
        take_run(call, &call->from, memory, NUMBER(4), NUMBER(5), "a buffer");
    else
        MISTAKE(CL_INVALID_VALUE, "pass the number of bytes to map", "is given a size of 0");
    if (!memory)
        return;
    if (call->function == ID_clEnqueueMapImage && !POINTER(7) &&
        (memory->facts.axes == 3 || memory->facts.type == CL_MEM_OBJECT_IMAGE1D_ARRAY))
        FATAL_MISTAKE(CL_INVALID_VALUE, "an image with slices or layers needs one",
                      "is given no place for the slice pitch");
    check_host_access(call, memory, NUMBER(3) & CL_MAP_READ, mapping->writes);
    mapping->box = call->from.box;
    mapping->owner = memory;
    mapping->whole = whole_of(memory, &mapping->box.start);
    if (mapping_against(mapping, &other))
        finding_add_note(
            MISTAKE(CL_INVALID_OPERATION, "unmap first; only mappings for reading may overlap",
                    "maps bytes for %s that are mapped for %s already",
                    mapping->writes ? "writing" : "reading", other.writes ? "writing" : "reading"),
            &other.made, "they were mapped at");
}

/* Fine-grained SVM is the host's to use whether or not it is mapped. */
static struct allocation *coarse_allocation(const void *start)
{
    struct allocation *allocation = svm_find((uintptr_t)start);
    if (!allocation || (!(allocation->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) &&
                        (uintptr_t)start - allocation->base < allocation->size))
        return allocation;
    object_drop(allocation);
    return NULL;
}

static void check_svm_map(struct call *call)
{
    HELD struct allocation *allocation = coarse_allocation(POINTER(3));
    check_map_flags(call, NUMBER(2));
    if (!NUMBER(4))
        MISTAKE(CL_INVALID_VALUE, "pass the number of bytes to map", "is given a size of 0");
    check_host(call, POINTER(3), NUMBER(4), false, CL_INVALID_VALUE);
    if (!allocation || call->is_withheld)
        return;
    call->from = (struct side){NULL, POINTER(3), box_of_run(0, NUMBER(4))};
    call->mapping.owner = call->mapping.whole = allocation;
    call->mapping.box = call->from.box;
}

static void check_unmap(struct call *call, const void *owner, void *start)
{
    struct mapping other;
    if (!owner || mapping_at(owner, start, &call->mapping))
        return;
    const bool is_inside = mapping_around(start, &other);
    json_t *finding =
        MISTAKE(CL_INVALID_VALUE,
                "pass the very pointer that the map gave, with the same object, once for each map",
                "is given %p, which %s", start,
                !is_inside             ? "is not mapped"
                : other.owner == owner ? "is not the start of its mapping"
                                       : "is in a mapping of another object");
    if (is_inside)
        finding_add_note(finding, &other.made, "that was mapped at");
}

static void check_svm_unmap(struct call *call)
{
    HELD struct allocation *allocation = coarse_allocation(POINTER(1));
    check_host(call, POINTER(1), 1, false, CL_INVALID_VALUE);
    check_unmap(call, allocation, POINTER(1));
    if (call->mapping.owner)
        call->from = (struct side){NULL, POINTER(1), call->mapping.box};
}

void check_map(struct call *call)
{
    if (call->function == ID_clEnqueueMapBuffer || call->function == ID_clEnqueueMapImage) {
        check_memory_map(call, call->objects[1]);
    } else if (call->function == ID_clEnqueueSVMMap) {
        check_svm_map(call);
    } else if (call->function == ID_clEnqueueSVMUnmap) {
        check_svm_unmap(call);
    } else if (call->function == ID_clEnqueueUnmapMemObject) {
        check_unmap(call, call->objects[1], POINTER(2));
        call->from = (struct side){(struct memory *)call->mapping.whole, NULL, call->mapping.box};
        if (call->mapping.writes)
            check_backing(call, call->objects[1]);
    }
}

static size_t size_of_mapped_pixels(const struct call *call)
{
    const struct memory *image = call->objects[1];
    const size_t *region = POINTER(5), *row_pitch = POINTER(6), *slice_pitch = POINTER(7);
    const size_t slice = slice_pitch ? *slice_pitch : 0;
    struct box box = {0};
    if (call->from.box.width)
        box_at(&box, (const size_t[3]){0}, region, image->facts.pixel_size,
               image->facts.type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? slice : *row_pitch, slice);
    return box.width ? box_end(&box) : 0;
}

void follow_map(struct call *call)
{
    struct mapping *mapping = &call->mapping;
    if (!mapping->owner || call->status != CL_SUCCESS)
        return;
    if (mapping->count) {
        mapping_close(mapping);
        return;
    }
    mapping->start = call->function == ID_clEnqueueSVMMap ? POINTER(3) : call->result;
    mapping->size =
        call->function == ID_clEnqueueMapImage ? size_of_mapped_pixels(call) : mapping->box.width;
    mapping->count = 1;
    stack_capture(&mapping->made);
    mapping_open(mapping);
}
