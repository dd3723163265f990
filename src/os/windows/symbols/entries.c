#include "os/windows/symbols/entries.h"

#include <stddef.h>

/* References in a damaged file may go round in a circle. */
enum { MOST_REFERENCES = 64 };

#define ATTRIBUTE_FREED __attribute__((cleanup(free_attribute)))

static void free_attribute(Dwarf_Attribute *attribute)
{
    if (*attribute)
        dwarf_dealloc_attribute(*attribute);
}

void free_entry(Dwarf_Die *entry)
{
    if (*entry)
        dwarf_dealloc_die(*entry);
}

Dwarf_Die entry_at(Dwarf_Debug debug, Dwarf_Off offset)
{
    Dwarf_Die entry;
    return offset && dwarf_offdie_b(debug, offset, true, &entry, NULL) == DW_DLV_OK ? entry : NULL;
}

Dwarf_Die first_child(Dwarf_Die parent)
{
    Dwarf_Die child;
    return parent && dwarf_child(parent, &child, NULL) == DW_DLV_OK ? child : NULL;
}

Dwarf_Die next_sibling(Dwarf_Debug debug, Dwarf_Die entry)
{
    Dwarf_Die sibling;
    const int result = dwarf_siblingof_b(debug, entry, true, &sibling, NULL);
    free_entry(&entry);
    return result == DW_DLV_OK ? sibling : NULL;
}

Dwarf_Half tag_of(Dwarf_Die entry)
{
    Dwarf_Half tag;
    return entry && dwarf_tag(entry, &tag, NULL) == DW_DLV_OK ? tag : 0;
}

Dwarf_Off offset_of(Dwarf_Die entry)
{
    Dwarf_Off offset;
    return entry && dwarf_dieoffset(entry, &offset, NULL) == DW_DLV_OK ? offset : 0;
}

static Dwarf_Attribute own_attribute(Dwarf_Die entry, Dwarf_Half name)
{
    Dwarf_Attribute found;
    return entry && dwarf_attr(entry, name, &found, NULL) == DW_DLV_OK ? found : NULL;
}

/* Frees the attribute. */
static Dwarf_Off target_of(Dwarf_Attribute attribute)
{
    Dwarf_Attribute freed ATTRIBUTE_FREED = attribute;
    Dwarf_Off offset;
    return freed && dwarf_global_formref(freed, &offset, NULL) == DW_DLV_OK ? offset : 0;
}

static Dwarf_Off origin_of(Dwarf_Die entry)
{
    const Dwarf_Off origin = target_of(own_attribute(entry, DW_AT_abstract_origin));
    return origin ? origin : target_of(own_attribute(entry, DW_AT_specification));
}

/* `owner` gets the other entry that has it, if any, which must outlive it. */
static Dwarf_Attribute attribute_in(Dwarf_Debug debug, Dwarf_Die entry, Dwarf_Half name,
                                    Dwarf_Die *owner)
{
    Dwarf_Attribute found = NULL;
    for (int i = 0; entry && i < MOST_REFERENCES && !(found = own_attribute(entry, name)); i++) {
        entry = entry_at(debug, origin_of(entry));
        free_entry(owner);
        *owner = entry;
    }
    return found;
}

const char *string_in(Dwarf_Debug debug, Dwarf_Die entry, Dwarf_Half name)
{
    Dwarf_Die owner ENTRY_FREED = NULL;
    Dwarf_Attribute attribute ATTRIBUTE_FREED = attribute_in(debug, entry, name, &owner);
    char *string;
    return attribute && dwarf_formstring(attribute, &string, NULL) == DW_DLV_OK ? string : NULL;
}

static bool find_number(Dwarf_Debug debug, Dwarf_Die entry, Dwarf_Half name, uint64_t *number)
{
    Dwarf_Die owner ENTRY_FREED = NULL;
    Dwarf_Attribute attribute ATTRIBUTE_FREED = attribute_in(debug, entry, name, &owner);
    return attribute && (dwarf_formudata(attribute, number, NULL) == DW_DLV_OK ||
                         dwarf_formsdata(attribute, (Dwarf_Signed *)number, NULL) == DW_DLV_OK);
}

uint64_t number_in(Dwarf_Debug debug, Dwarf_Die entry, Dwarf_Half name)
{
    uint64_t number;
    return find_number(debug, entry, name, &number) ? number : 0;
}

/* In .debug_ranges, up to DWARF 4. */
static bool is_in_ranges(Dwarf_Debug debug, Dwarf_Die entry, Dwarf_Addr base, Dwarf_Addr address)
{
    Dwarf_Ranges *ranges;
    Dwarf_Signed count;
    bool is_in = false;
    if (dwarf_get_ranges_a(debug, target_of(own_attribute(entry, DW_AT_ranges)), entry, &ranges,
                           &count, NULL, NULL) != DW_DLV_OK)
        return false;
    for (const Dwarf_Ranges *range = ranges; range < ranges + count; range++) {
        if (range->dwr_type == DW_RANGES_ADDRESS_SELECTION)
            base = range->dwr_addr2;
        else
            is_in |= base + range->dwr_addr1 <= address && address < base + range->dwr_addr2;
    }
    dwarf_ranges_dealloc(debug, ranges, count);
    return is_in;
}

/* In .debug_rnglists, from DWARF 5 on. */
static bool is_in_list(Dwarf_Attribute attribute, Dwarf_Addr address)
{
    Dwarf_Half form;
    Dwarf_Unsigned list, count, low, high;
    Dwarf_Rnglists_Head head;
    unsigned kind;
    bool is_in = false;
    if (dwarf_whatform(attribute, &form, NULL) != DW_DLV_OK ||
        (form == DW_FORM_rnglistx ? dwarf_formudata : dwarf_global_formref)(attribute, &list,
                                                                            NULL) != DW_DLV_OK ||
        dwarf_rnglists_get_rle_head(attribute, form, list, &head, &count, NULL, NULL) != DW_DLV_OK)
        return false;
    /* An item that sets the base, or ends the list, has a `high` of 0. */
    for (Dwarf_Unsigned i = 0; i < count; i++)
        is_in |= dwarf_get_rnglists_entry_fields_a(head, i, NULL, &kind, NULL, NULL, NULL, &low,
                                                   &high, NULL) == DW_DLV_OK &&
                 low <= address && address < high;
    dwarf_dealloc_rnglists_head(head);
    return is_in;
}

bool has_address(Dwarf_Debug debug, Dwarf_Die entry, Dwarf_Addr base, Dwarf_Addr address)
{
    Dwarf_Attribute ranges ATTRIBUTE_FREED = own_attribute(entry, DW_AT_ranges);
    Dwarf_Half version = 0, form;
    Dwarf_Addr low, high;
    enum Dwarf_Form_Class class;
    if (ranges) {
        dwarf_get_version_of_die(entry, &version, &(Dwarf_Half){0});
        return version >= 5 ? is_in_list(ranges, address)
                            : is_in_ranges(debug, entry, base, address);
    }
    return entry && dwarf_lowpc(entry, &low, NULL) == DW_DLV_OK && low <= address &&
           dwarf_highpc_b(entry, &high, &form, &class, NULL) == DW_DLV_OK &&
           address < (class == DW_FORM_CLASS_CONSTANT ? low + high : high);
}

struct location location_in(Dwarf_Die entry, Dwarf_Half name)
{
    Dwarf_Attribute attribute ATTRIBUTE_FREED = own_attribute(entry, name);
    struct location found = {0};
    Dwarf_Loc_Head_c head;
    Dwarf_Locdesc_c operations;
    Dwarf_Unsigned count, unused;
    Dwarf_Small source, kind;
    if (!attribute || dwarf_get_loclist_c(attribute, &head, &count, NULL) != DW_DLV_OK)
        return found;
    if (dwarf_get_locdesc_entry_c(head, 0, &kind, &unused, &unused, &count, &operations, &source,
                                  &unused, &unused, NULL) == DW_DLV_OK &&
        source == DW_LKIND_expression && count == 1)
        dwarf_get_location_op_value_c(operations, 0, &found.operation, &found.operand, &unused,
                                      &unused, &unused, NULL);
    dwarf_loc_head_c_dealloc(head);
    if (found.operation == DW_OP_addrx &&
        dwarf_debug_addr_index_to_addr(entry, found.operand, &found.operand, NULL) == DW_DLV_OK)
        found.operation = DW_OP_addr;
    return found;
}

static uint64_t elements_in(Dwarf_Debug debug, Dwarf_Die array)
{
    uint64_t count = 1, last;
    EACH_CHILD(range, debug, array)
    count *= find_number(debug, range, DW_AT_upper_bound, &last)
                 ? last + 1
                 : number_in(debug, range, DW_AT_count);
    return count;
}

static Dwarf_Die last_member(Dwarf_Debug debug, Dwarf_Die type)
{
    Dwarf_Off last = 0;
    EACH_CHILD(child, debug, type)
    last = tag_of(child) == DW_TAG_member ? offset_of(child) : last;
    return entry_at(debug, last);
}

static uint64_t size_within(Dwarf_Debug debug, Dwarf_Die entry, int references)
{
    Dwarf_Die owner ENTRY_FREED = NULL;
    Dwarf_Die type ENTRY_FREED =
        references ? entry_at(debug, target_of(attribute_in(debug, entry, DW_AT_type, &owner)))
                   : NULL;
    switch (tag_of(type)) {
    case DW_TAG_typedef:
    case DW_TAG_const_type:
    case DW_TAG_volatile_type:
    case DW_TAG_restrict_type:
    case DW_TAG_atomic_type:
        return size_within(debug, type, references - 1);
    case DW_TAG_pointer_type:
        return sizeof(void *);
    case DW_TAG_array_type:
        return elements_in(debug, type) * size_within(debug, type, references - 1);
    default:
        break;
    }
    /* An initialiser may give elements to a flexible array at a struct's end. */
    Dwarf_Die last ENTRY_FREED = last_member(debug, type);
    return last && !size_within(debug, last, references - 1)
               ? 0
               : number_in(debug, type, DW_AT_byte_size);
}

uint64_t size_of(Dwarf_Debug debug, Dwarf_Die entry)
{
    return size_within(debug, entry, MOST_REFERENCES);
}
