/* WebSocket framing, against the examples in section 5.7 of RFC 6455. */
#include "inspector/carriers/websocket_frames.h"
#include "tests/support/check.h"

#define BYTES(literal) ((hf_text){literal, sizeof(literal) - 1})

/* `wanted` has KIND:PAYLOAD; for each thing read, in pieces of one byte, of three, or of all. */
static void assert_reads(hf_text stream, const char *wanted)
{
    static const size_t piece_sizes[] = {1, 3, SIZE_MAX};
    for (size_t i = 0; i < HF_COUNT(piece_sizes); i++) {
        hf_ws_reader reader = {0};
        hf_sink seen = {0};
        hf_ws_type type = HF_WS_UNFINISHED;
        for (hf_text rest = stream; rest.length && type != HF_WS_INVALID;) {
            hf_text piece = hf_text_take(rest, piece_sizes[i]);
            hf_text payload = {0};
            size_t offered = piece.length;
            type = hf_ws_read(&payload, &reader, &piece);
            rest = hf_text_drop(rest, offered - piece.length);
            if (type == HF_WS_INVALID)
                hf_sink_puts(&seen, "invalid");
            else if (type != HF_WS_UNFINISHED)
                hf_sink_printf(&seen, "%d:%.*s;", (int)type, HF_TEXT_ARGS(payload));
        }
        hf_sink_putc(&seen, '\0');
        assert_string_equal(seen.data, wanted);
        hf_sink_free(&seen);
        hf_ws_reader_clear(&reader);
    }
}

static void fragments_join_around_a_ping(void **state)
{
    assert_reads(BYTES("\x81\x05Hello\x81\x00"), "1:Hello;1:;");
    assert_reads(BYTES("\x01\x03Hel\x89\x02hi\x80\x02lo\x88\x00"), "9:hi;1:Hello;8:;");
}

static void long_lengths_are_big_endian(void **state)
{
    assert_reads(BYTES("\x82\x7E\0\x02xy\x81\x7F\0\0\0\0\0\0\0\x01z\x81\x01!"), "2:xy;1:z;1:!;");
}

static void a_truncated_frame_gives_nothing(void **state)
{
    assert_reads(BYTES("\x81\x05Hell"), "");
    assert_reads(BYTES("\x81\x7E\x01"), "");
}

static void what_a_server_may_not_send_is_invalid(void **state)
{
    assert_reads(BYTES("\xC1\x00"), "invalid");           /* a reserved bit */
    assert_reads(BYTES("\x83\x00"), "invalid");           /* a reserved opcode */
    assert_reads(BYTES("\x81\x80mask"), "invalid");       /* a mask */
    assert_reads(BYTES("\x80\x00"), "invalid");           /* an end without a start */
    assert_reads(BYTES("\x01\x01x\x81\x01y"), "invalid"); /* a start without an end */
    assert_reads(BYTES("\x09\x00"), "invalid");           /* a ping in fragments */
    assert_reads(BYTES("\x89\x7E\0\x7E"), "invalid");     /* a long ping */
    assert_reads(BYTES("\x01\x01x\x80\x7F\0\0\0\0\x40\0\0\0"), "invalid"); /* a byte too many */
}

static void assert_writes(hf_text payload, hf_text start)
{
    hf_sink frame = {0};
    hf_ws_write(&frame, HF_WS_TEXT, payload, 0x37FA213D);
    assert_memory_equal(frame.data, start.data, start.length);
    hf_sink_free(&frame);
}

static void written_frames_are_masked_and_have_the_shortest_length(void **state)
{
    static const char zeros[65536];
    assert_writes(BYTES("Hello"), BYTES("\x81\x85\x37\xFA\x21\x3D\x7F\x9F\x4D\x51\x58"));
    assert_writes((hf_text){zeros, 125}, BYTES("\x81\xFD\x37"));
    assert_writes((hf_text){zeros, 126}, BYTES("\x81\xFE\0\x7E\x37"));
    assert_writes((hf_text){zeros, 65536}, BYTES("\x81\xFF\0\0\0\0\0\x01\0\0\x37"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fragments_join_around_a_ping),
        cmocka_unit_test(long_lengths_are_big_endian),
        cmocka_unit_test(a_truncated_frame_gives_nothing),
        cmocka_unit_test(what_a_server_may_not_send_is_invalid),
        cmocka_unit_test(written_frames_are_masked_and_have_the_shortest_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
