// libyaml's bare event loop over standard input: the least that reading YAML with it can cost.
#include <yaml.h>

#include <cstdio>

int main() {
  yaml_parser_t parser;
  yaml_parser_initialize(&parser);
  yaml_parser_set_input_file(&parser, stdin);
  long events = 0;
  for (bool ended = false; !ended; ++events) {
    yaml_event_t event;
    if (yaml_parser_parse(&parser, &event) == 0) return 1;
    ended = event.type == YAML_STREAM_END_EVENT;
    yaml_event_delete(&event);
  }
  yaml_parser_delete(&parser);
  std::printf("%ld events\n", events);
  return 0;
}
