#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kube/api/kubeconfig.h"
#include "metrics/access.h"

namespace xpuview::command {

struct AgentFlags {
  std::string collectors;
  std::string host_root;
  std::string kubelet_dir;
  std::string cri_socket;
  std::vector<std::string> cache_roots;
  std::string cache_depth;
  std::vector<std::string> ignored_pods;
  std::string uploader_label;
  bool allow_delete = false;
  std::string state_dir;
  std::string interval;
  std::string token_file;
};

// The command line as typed. Commands check the values that they use.
struct Options {
  std::vector<std::string> names;  // The words after the command's own.

  std::vector<std::string> files;
  bool demo = false;
  std::string endpoint;
  bool consistent = false;
  std::string settings;
  kube::ConnectionFlags connection;
  std::string request_timeout;
  std::vector<std::string> contexts;
  bool all_contexts = false;
  bool repeats_context = false;  // Several --context were given, of which the last counts.

  metrics::Access prometheus;
  std::vector<std::string> exporters;
  std::vector<std::string> metrics_files;
  std::string metrics_timeout;
  bool no_metrics = false;

  std::string namespace_name;
  bool all_namespaces = false;
  std::string selector;
  bool all = false;
  std::string mode;
  std::vector<std::string> nodes;
  std::vector<std::string> groups;
  std::vector<std::string> models;
  std::vector<std::string> vendors;
  std::vector<std::string> uuids;
  std::string type;
  std::string instance;
  std::string window;
  std::string below;
  std::string waiting;
  std::string pods;
  std::vector<std::string> requests;
  std::vector<std::string> tolerations;
  std::optional<std::string> manifest;  // The bytes of the file that `names` has, or of a request.
  std::vector<std::string> states;
  std::vector<std::string> cards;
  std::vector<std::string> levels;
  std::vector<std::string> fault_ids;
  bool only_open = false;
  std::string since;
  std::string until;
  std::string at;
  std::string zone;
  std::string limit;
  std::string after;
  std::string offset;
  std::string match;
  std::vector<std::string> omitted;

  std::string output;
  std::string sort_by;
  bool sort_all = false;
  std::vector<std::string> by;
  bool model_only = false;
  bool no_headers = false;
  bool anonymize = false;
  bool details = false;
  bool metric = false;
  bool follow = false;

  std::string database;
  std::string cluster_name;
  std::string listen;
  std::string base_path;
  std::string certificate_file;
  std::string key_file;
  bool auth_tokens = false;
  bool anonymous_read = false;
  std::vector<std::string> trusted_proxies;

  std::string unused_for;
  bool dry_run = false;
  bool yes = false;
  AgentFlags agent;

  bool help = false;
  bool version = false;
};

}  // namespace xpuview::command
