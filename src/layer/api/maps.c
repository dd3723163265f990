/* Maps and unmaps. */
#include "layer/api/rules.h"

SHARED_RULE(CHECKS, function->transfer == TRANSFER_MAP, check_map)
{
    const struct side *side = &call_transfer(call)->from;
    const cl_map_flags flags = call_transfer(call)->map_flags;
    if (flags & ~(cl_map_flags)(CL_MAP_READ | MAP_WRITES))
        MISTAKE(CL_INVALID_VALUE, "pass CL_MAP_ flags, not CL_MEM_ ones",
                "is given the flags %#llx", (unsigned long long)flags);
    else if (flags & CL_MAP_WRITE_INVALIDATE_REGION && has_several_bits(flags))
        MISTAKE(
            CL_INVALID_VALUE, "choose one; the flags here are the CL_MAP_ ones",
            "is given CL_MAP_WRITE_INVALIDATE_REGION together with CL_MAP_READ or CL_MAP_WRITE");
    if (side->kind != SIDE_IMAGE && !side->size)
        MISTAKE(CL_INVALID_VALUE, "pass the number of bytes to map", "is given a size of 0");
    else
        check_side(call, side, NULL);
}

RULE(CHECKS, clEnqueueMapImage, check_slice_place)
{
    const struct memory *image = args->objects.image;
    if (image && !args->image_slice_pitch &&
        (image->facts.axes == 3 || image->facts.type == CL_MEM_OBJECT_IMAGE1D_ARRAY))
        FATAL_MISTAKE(CL_INVALID_VALUE, "an image with slices or layers needs one",
                      "is given no place for the slice pitch");
}

SHARED_RULE(CHECKS, function->transfer == TRANSFER_MAP, check_map_access)
{
    const struct transfer *map = call_transfer(call);
    const struct mapping *mapping = &map->mapping;
    const struct mapping other = map->from.memory ? mapping_against(mapping) : (struct mapping){0};
    check_host_access(call, map->from.memory, map->map_flags & CL_MAP_READ, mapping->writes);
    if (other.owner)
        finding_add_note(
            MISTAKE(CL_INVALID_OPERATION, "unmap first; only mappings for reading may overlap",
                    "maps bytes for %s that are mapped for %s already",
                    mapping->writes ? "writing" : "reading", other.writes ? "writing" : "reading"),
            &other.made, "they were mapped at");
}

static void check_unmap(struct call *call, const void *owner, void *start)
{
    if (!owner || call_transfer(call)->mapping.owner)
        return;
    const struct mapping other = mapping_around(start);
    json_t *finding = MISTAKE(CL_INVALID_VALUE, "", "is given %p, which %s", start,
                              !other.owner           ? "is not mapped"
                              : other.owner == owner ? "is not the start of its mapping"
                                                     : "is in a mapping of another object");
    add_mapping_notes(finding, start);
    if (other.owner == owner)
        set_hint(finding, "it is %zu bytes past the pointer that the map gave",
                 (size_t)((char *)start - other.start));
}

RULE(CHECKS, clEnqueueUnmapMemObject, check_memory_unmap)
{
    check_unmap(call, args->objects.memobj, args->mapped_ptr);
    if (call_transfer(call)->mapping.writes)
        check_backing(call, args->objects.memobj);
}

RULE(CHECKS, clEnqueueSVMUnmap, check_svm_unmap)
{
    check_host(call, args->svm_ptr, 1, false);
    check_unmap(call, coarse_allocation(args->svm_ptr), args->svm_ptr);
}
