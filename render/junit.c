#include "render/junit.h"

#include "base/escape.h"

void hf_junit_clear(hf_junit *junit)
{
    hf_sink_free(&junit->cases);
    *junit = (hf_junit){0};
}

static void write_lines(hf_sink *sink, hf_text text)
{
    while (text.length) {
        hf_sink_xml(sink, hf_text_split(&text, '\n'));
        hf_sink_putc(sink, '\n');
    }
}

void hf_junit_add(hf_junit *junit, hf_text name, hf_text failure, hf_text details)
{
    hf_sink *sink = &junit->cases;
    junit->test_count++;
    hf_sink_puts(sink, "    <testcase");
    hf_sink_xml_attribute(sink, "classname", hf_text_of(junit->suite));
    hf_sink_xml_attribute(sink, "name", name);
    if (!failure.length) {
        hf_sink_puts(sink, "/>\n");
        return;
    }
    junit->failure_count++;
    hf_sink_puts(sink, ">\n      <failure");
    hf_sink_xml_attribute(sink, "message", failure);
    hf_sink_putc(sink, '>');
    write_lines(sink, details);
    hf_sink_puts(sink, "</failure>\n    </testcase>\n");
}

static void open_element(hf_sink *sink, const char *start, const hf_junit *junit)
{
    hf_sink_puts(sink, start);
    hf_sink_xml_attribute(sink, "name", hf_text_of(junit->suite));
    hf_sink_printf(sink, " tests=\"%zu\" failures=\"%zu\" errors=\"0\">\n", junit->test_count,
                   junit->failure_count);
}

void hf_write_junit(hf_sink *sink, const hf_junit *junit, const hf_warnings *warnings)
{
    hf_sink_puts(sink, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    open_element(sink, "<testsuites", junit);
    open_element(sink, "  <testsuite", junit);
    hf_sink_write(sink, hf_sink_contents(&junit->cases));
    if (warnings->count) {
        hf_sink_puts(sink, "    <system-err>");
        for (size_t i = 0; i < warnings->count; i++)
            write_lines(sink, hf_text_of(warnings->items[i]));
        hf_sink_puts(sink, "</system-err>\n");
    }
    hf_sink_puts(sink, "  </testsuite>\n</testsuites>\n");
}
