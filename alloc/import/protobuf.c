#include "alloc/import/protobuf.h"

#include "alloc/pprof_fields.h"

bool hf_take_varint(uint64_t *out, hf_text *text)
{
    *out = 0;
    for (unsigned shift = 0; shift < 64 && text->length; shift += 7) {
        uint64_t byte = (unsigned char)text->data[0];
        *text = hf_text_drop(*text, 1);
        *out |= (byte & 0x7F) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

bool hf_take_field_start(hf_field *out, hf_text *text)
{
    uint64_t key = 0;
    if (!hf_take_varint(&key, text) || key >> 3 == 0)
        return false;
    unsigned wire = key & 7;
    *out = (hf_field){.number = key >> 3, .has_bytes = wire == HF_WIRE_BYTES};
    if (wire == HF_WIRE_VARINT || wire == HF_WIRE_BYTES)
        return hf_take_varint(&out->value, text);
    size_t size = wire == HF_WIRE_64_BITS ? 8 : 4;
    if ((wire != HF_WIRE_64_BITS && wire != HF_WIRE_32_BITS) || text->length < size)
        return false;
    for (size_t i = size; i-- > 0;)
        out->value = out->value << 8 | (unsigned char)text->data[i];
    *text = hf_text_drop(*text, size);
    return true;
}

bool hf_take_field(hf_field *out, hf_text *text)
{
    if (!hf_take_field_start(out, text) || (out->has_bytes && out->value > text->length))
        return false;
    out->bytes = hf_text_take(*text, out->has_bytes ? (size_t)out->value : 0);
    *text = hf_text_drop(*text, out->bytes.length);
    return true;
}

bool hf_read_numbers(uint64_t *values, size_t count, hf_text message)
{
    for (size_t i = 0; i < count; i++)
        values[i] = 0;
    for (hf_field field; message.length;) {
        if (!hf_take_field(&field, &message))
            return false;
        if (!field.has_bytes && field.number < count)
            values[field.number] = field.value;
    }
    return true;
}
