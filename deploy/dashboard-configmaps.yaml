# Made by deploy/generator/generate.py. Change boards.py there, and run that.
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: xpuview-cluster-dashboard
  labels:
    app.kubernetes.io/name: xpuview
    grafana_dashboard: "1"
data:
  xpuview-cluster.json: |
    {
      "uid": "xpuview-cluster",
      "title": "xpuview / Cluster overview",
      "tags": [
        "xpuview"
      ],
      "schemaVersion": 39,
      "time": {
        "from": "now-6h",
        "to": "now"
      },
      "refresh": "1m",
      "graphTooltip": 1,
      "links": [
        {
          "type": "dashboards",
          "title": "xpuview",
          "tags": [
            "xpuview"
          ],
          "includeVars": true,
          "keepTime": true
        }
      ],
      "templating": {
        "list": [
          {
            "type": "datasource",
            "name": "datasource",
            "label": "Source",
            "query": "prometheus"
          },
          {
            "type": "query",
            "name": "cluster",
            "label": "Cluster",
            "datasource": {
              "type": "prometheus",
              "uid": "${datasource}"
            },
            "query": "label_values(xpuview_ready, cluster)",
            "refresh": 2,
            "sort": 1,
            "multi": true,
            "includeAll": true,
            "allValue": ".*",
            "current": {
              "text": "All",
              "value": "$__all"
            }
          },
          {
            "type": "query",
            "name": "model",
            "label": "Model",
            "datasource": {
              "type": "prometheus",
              "uid": "${datasource}"
            },
            "query": "label_values(xpuview_model_exact{cluster=~\"$cluster\"}, model)",
            "refresh": 2,
            "sort": 1,
            "multi": true,
            "includeAll": true,
            "allValue": ".*",
            "current": {
              "text": "All",
              "value": "$__all"
            }
          }
        ]
      },
      "panels": [
        {
          "id": 1,
          "gridPos": {
            "x": 0,
            "y": 0,
            "w": 4,
            "h": 4
          },
          "type": "stat",
          "title": "Cards",
          "description": "Physical cards, however they are shared.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "label_replace(sum(max by (cluster, vendor, model) (xpuview_model_cards{cluster=~\"$cluster\", model=~\"$model\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) and on () min(max by (cluster, vendor, model) (xpuview_model_exact{cluster=~\"$cluster\", model=~\"$model\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) == 1, \"mark\", \"exact\", \"\", \"\") or on () label_replace(sum(max by (cluster, vendor, model) (xpuview_model_cards{cluster=~\"$cluster\", model=~\"$model\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))), \"mark\", \"bound or estimate\", \"\", \"\")",
              "instant": true,
              "range": false,
              "legendFormat": "{{mark}}"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "none",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  }
                ]
              }
            },
            "overrides": []
          },
          "options": {
            "reduceOptions": {
              "calcs": [
                "last"
              ],
              "values": false
            },
            "textMode": "value_and_name",
            "colorMode": "value",
            "graphMode": "none"
          }
        },
        {
          "id": 2,
          "gridPos": {
            "x": 4,
            "y": 0,
            "w": 4,
            "h": 4
          },
          "type": "stat",
          "title": "Held",
          "description": "Reserved, as a sum of shares of physical cards.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "label_replace(sum(max by (cluster, vendor, model) (xpuview_model_cards_held{cluster=~\"$cluster\", model=~\"$model\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) and on () min(max by (cluster, vendor, model) (xpuview_model_exact{cluster=~\"$cluster\", model=~\"$model\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) == 1, \"mark\", \"exact\", \"\", \"\") or on () label_replace(sum(max by (cluster, vendor, model) (xpuview_model_cards_held{cluster=~\"$cluster\", model=~\"$model\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))), \"mark\", \"bound or estimate\", \"\", \"\")",
              "instant": true,
              "range": false,
              "legendFormat": "{{mark}}"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "none",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  }
                ]
              }
            },
            "overrides": []
          },
          "options": {
            "reduceOptions": {
              "calcs": [
                "last"
              ],
              "values": false
            },
            "textMode": "value_and_name",
            "colorMode": "value",
            "graphMode": "none"
          }
        },
        {
          "id": 3,
          "gridPos": {
            "x": 8,
            "y": 0,
            "w": 4,
            "h": 4
          },
          "type": "stat",
          "title": "Free",
          "description": "Certainly healthy, wholly unheld, and on a Ready, uncordoned node.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "label_replace(sum(max by (cluster, vendor, model) (xpuview_model_cards_free{cluster=~\"$cluster\", model=~\"$model\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) and on () min(max by (cluster, vendor, model) (xpuview_model_exact{cluster=~\"$cluster\", model=~\"$model\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) == 1, \"mark\", \"exact\", \"\", \"\") or on () label_replace(sum(max by (cluster, vendor, model) (xpuview_model_cards_free{cluster=~\"$cluster\", model=~\"$model\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))), \"mark\", \"bound or estimate\", \"\", \"\")",
              "instant": true,
              "range": false,
              "legendFormat": "{{mark}}"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "none",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  }
                ]
              }
            },
            "overrides": []
          },
          "options": {
            "reduceOptions": {
              "calcs": [
                "last"
              ],
              "values": false
            },
            "textMode": "value_and_name",
            "colorMode": "value",
            "graphMode": "none"
          }
        },
        {
          "id": 4,
          "gridPos": {
            "x": 12,
            "y": 0,
            "w": 4,
            "h": 4
          },
          "type": "stat",
          "title": "Usable",
          "description": "Free, on a node with CPU, memory and a pod slot left.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "label_replace(sum(max by (cluster, vendor, model) (xpuview_model_cards_usable{cluster=~\"$cluster\", model=~\"$model\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) and on () min(max by (cluster, vendor, model) (xpuview_model_exact{cluster=~\"$cluster\", model=~\"$model\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) == 1, \"mark\", \"exact\", \"\", \"\") or on () label_replace(sum(max by (cluster, vendor, model) (xpuview_model_cards_usable{cluster=~\"$cluster\", model=~\"$model\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))), \"mark\", \"bound or estimate\", \"\", \"\")",
              "instant": true,
              "range": false,
              "legendFormat": "{{mark}}"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "none",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  }
                ]
              }
            },
            "overrides": []
          },
          "options": {
            "reduceOptions": {
              "calcs": [
                "last"
              ],
              "values": false
            },
            "textMode": "value_and_name",
            "colorMode": "value",
            "graphMode": "none"
          }
        },
        {
          "id": 5,
          "gridPos": {
            "x": 16,
            "y": 0,
            "w": 4,
            "h": 4
          },
          "type": "stat",
          "title": "Cards measured",
          "description": "Cards whose utilisation is known.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "count(max by (cluster, node, uuid, index, vendor, model) (xpuview_card_busy_ratio{cluster=~\"$cluster\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))))",
              "instant": true,
              "range": false,
              "legendFormat": "Cards measured"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "none",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  }
                ]
              }
            },
            "overrides": []
          },
          "options": {
            "reduceOptions": {
              "calcs": [
                "last"
              ],
              "values": false
            },
            "textMode": "value",
            "colorMode": "value",
            "graphMode": "none"
          }
        },
        {
          "id": 6,
          "gridPos": {
            "x": 20,
            "y": 0,
            "w": 4,
            "h": 4
          },
          "type": "stat",
          "title": "Busy, of those measured",
          "description": "Cards without a reading are left out, and are not taken for idle.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "avg(max by (cluster, node, uuid, index, vendor, model) (xpuview_card_busy_ratio{cluster=~\"$cluster\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))))",
              "instant": true,
              "range": false,
              "legendFormat": "Busy, of those measured"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "percentunit",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  }
                ]
              }
            },
            "overrides": []
          },
          "options": {
            "reduceOptions": {
              "calcs": [
                "last"
              ],
              "values": false
            },
            "textMode": "value",
            "colorMode": "value",
            "graphMode": "none"
          }
        },
        {
          "id": 7,
          "gridPos": {
            "x": 0,
            "y": 4,
            "w": 4,
            "h": 4
          },
          "type": "stat",
          "title": "Unhealthy cards",
          "description": "A bound if the health of some node's cards is unknown. Of all models.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "label_replace(sum(max by (cluster, node, vendor, model) (xpuview_node_cards_unhealthy{cluster=~\"$cluster\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) and on () min((0 * max by (cluster, node, vendor, model) (xpuview_node_cards_unhealthy{cluster=~\"$cluster\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))) + 1 or 0 * max by (cluster, node, vendor, model) (xpuview_node_cards_withheld{cluster=~\"$cluster\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))))) == 1, \"mark\", \"exact\", \"\", \"\") or on () label_replace(sum(max by (cluster, node, vendor, model) (xpuview_node_cards_unhealthy{cluster=~\"$cluster\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))), \"mark\", \"bound or estimate\", \"\", \"\")",
              "instant": true,
              "range": false,
              "legendFormat": "{{mark}}"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "none",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  },
                  {
                    "color": "red",
                    "value": 1
                  }
                ]
              }
            },
            "overrides": []
          },
          "options": {
            "reduceOptions": {
              "calcs": [
                "last"
              ],
              "values": false
            },
            "textMode": "value_and_name",
            "colorMode": "value",
            "graphMode": "none"
          }
        },
        {
          "id": 8,
          "gridPos": {
            "x": 4,
            "y": 4,
            "w": 5,
            "h": 4
          },
          "type": "stat",
          "title": "Missing cards",
          "description": "That a node used to have. Of all models.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "sum(max by (cluster, node, vendor, model) (xpuview_node_cards_missing{cluster=~\"$cluster\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))))",
              "instant": true,
              "range": false,
              "legendFormat": "Missing cards"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "none",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  },
                  {
                    "color": "red",
                    "value": 1
                  }
                ]
              }
            },
            "overrides": []
          },
          "options": {
            "reduceOptions": {
              "calcs": [
                "last"
              ],
              "values": false
            },
            "textMode": "value",
            "colorMode": "value",
            "graphMode": "none"
          }
        },
        {
          "id": 9,
          "gridPos": {
            "x": 9,
            "y": 4,
            "w": 5,
            "h": 4
          },
          "type": "stat",
          "title": "Withheld cards",
          "description": "Kept out of free after a fault. Of all models.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "sum(max by (cluster, node, vendor, model) (xpuview_node_cards_withheld{cluster=~\"$cluster\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))))",
              "instant": true,
              "range": false,
              "legendFormat": "Withheld cards"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "none",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  },
                  {
                    "color": "red",
                    "value": 1
                  }
                ]
              }
            },
            "overrides": []
          },
          "options": {
            "reduceOptions": {
              "calcs": [
                "last"
              ],
              "values": false
            },
            "textMode": "value",
            "colorMode": "value",
            "graphMode": "none"
          }
        },
        {
          "id": 10,
          "gridPos": {
            "x": 14,
            "y": 4,
            "w": 5,
            "h": 4
          },
          "type": "stat",
          "title": "Open faults",
          "description": "Warnings and graver. Of all models.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "sum(max by (cluster, level) (xpuview_faults_open{cluster=~\"$cluster\", level=~\"warning|critical|fatal\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))))",
              "instant": true,
              "range": false,
              "legendFormat": "Open faults"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "none",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  },
                  {
                    "color": "red",
                    "value": 1
                  }
                ]
              }
            },
            "overrides": []
          },
          "options": {
            "reduceOptions": {
              "calcs": [
                "last"
              ],
              "values": false
            },
            "textMode": "value",
            "colorMode": "value",
            "graphMode": "none"
          }
        },
        {
          "id": 11,
          "gridPos": {
            "x": 19,
            "y": 4,
            "w": 5,
            "h": 4
          },
          "type": "stat",
          "title": "Clusters silent or stale",
          "description": "Those scraped within this range whose figures are now lacking, or old.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "count(max by (cluster) (max_over_time(xpuview_ready{cluster=~\"$cluster\"}[$__range])) unless on (cluster) xpuview_stale{cluster=~\"$cluster\"} == 0) or 0 * count(max by (cluster) (max_over_time(xpuview_ready{cluster=~\"$cluster\"}[$__range])))",
              "instant": true,
              "range": false,
              "legendFormat": "Clusters silent or stale"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "none",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  },
                  {
                    "color": "red",
                    "value": 1
                  }
                ]
              }
            },
            "overrides": []
          },
          "options": {
            "reduceOptions": {
              "calcs": [
                "last"
              ],
              "values": false
            },
            "textMode": "value",
            "colorMode": "value",
            "graphMode": "none"
          }
        },
        {
          "id": 12,
          "gridPos": {
            "x": 0,
            "y": 8,
            "w": 12,
            "h": 9
          },
          "type": "timeseries",
          "title": "Cards, held and free",
          "description": "Held: Reserved, as a sum of shares of physical cards. Free: Certainly healthy, wholly unheld, and on a Ready, uncordoned node.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "label_replace(sum(max by (cluster, vendor, model) (xpuview_model_cards{cluster=~\"$cluster\", model=~\"$model\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) and on () min(max by (cluster, vendor, model) (xpuview_model_exact{cluster=~\"$cluster\", model=~\"$model\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) == 1, \"mark\", \"exact\", \"\", \"\") or on () label_replace(sum(max by (cluster, vendor, model) (xpuview_model_cards{cluster=~\"$cluster\", model=~\"$model\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))), \"mark\", \"bound or estimate\", \"\", \"\")",
              "instant": false,
              "range": true,
              "legendFormat": "cards ({{mark}})"
            },
            {
              "refId": "B",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "label_replace(sum(max by (cluster, vendor, model) (xpuview_model_cards_held{cluster=~\"$cluster\", model=~\"$model\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) and on () min(max by (cluster, vendor, model) (xpuview_model_exact{cluster=~\"$cluster\", model=~\"$model\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) == 1, \"mark\", \"exact\", \"\", \"\") or on () label_replace(sum(max by (cluster, vendor, model) (xpuview_model_cards_held{cluster=~\"$cluster\", model=~\"$model\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))), \"mark\", \"bound or estimate\", \"\", \"\")",
              "instant": false,
              "range": true,
              "legendFormat": "held ({{mark}})"
            },
            {
              "refId": "C",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "label_replace(sum(max by (cluster, vendor, model) (xpuview_model_cards_free{cluster=~\"$cluster\", model=~\"$model\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) and on () min(max by (cluster, vendor, model) (xpuview_model_exact{cluster=~\"$cluster\", model=~\"$model\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) == 1, \"mark\", \"exact\", \"\", \"\") or on () label_replace(sum(max by (cluster, vendor, model) (xpuview_model_cards_free{cluster=~\"$cluster\", model=~\"$model\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))), \"mark\", \"bound or estimate\", \"\", \"\")",
              "instant": false,
              "range": true,
              "legendFormat": "free ({{mark}})"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "none",
              "min": 0,
              "color": {
                "mode": "palette-classic"
              },
              "custom": {
                "spanNulls": false,
                "showPoints": "auto",
                "stacking": {
                  "mode": "none"
                }
              }
            },
            "overrides": []
          },
          "options": {
            "legend": {
              "showLegend": true,
              "displayMode": "list",
              "placement": "bottom"
            },
            "tooltip": {
              "mode": "multi",
              "sort": "desc"
            }
          }
        },
        {
          "id": 13,
          "gridPos": {
            "x": 12,
            "y": 8,
            "w": 12,
            "h": 9
          },
          "type": "timeseries",
          "title": "Free by model",
          "description": "Certainly healthy, wholly unheld, and on a Ready, uncordoned node.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "label_replace(sum by (model) (max by (cluster, vendor, model) (xpuview_model_cards_free{cluster=~\"$cluster\", model=~\"$model\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) and on (model) min by (model) (max by (cluster, vendor, model) (xpuview_model_exact{cluster=~\"$cluster\", model=~\"$model\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) == 1, \"mark\", \"exact\", \"\", \"\") or on (model) label_replace(sum by (model) (max by (cluster, vendor, model) (xpuview_model_cards_free{cluster=~\"$cluster\", model=~\"$model\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))), \"mark\", \"bound or estimate\", \"\", \"\")",
              "instant": false,
              "range": true,
              "legendFormat": "{{model}} ({{mark}})"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "none",
              "min": 0,
              "color": {
                "mode": "palette-classic"
              },
              "custom": {
                "spanNulls": false,
                "showPoints": "auto",
                "stacking": {
                  "mode": "none"
                }
              }
            },
            "overrides": []
          },
          "options": {
            "legend": {
              "showLegend": true,
              "displayMode": "list",
              "placement": "bottom"
            },
            "tooltip": {
              "mode": "multi",
              "sort": "desc"
            }
          }
        },
        {
          "id": 14,
          "gridPos": {
            "x": 0,
            "y": 17,
            "w": 12,
            "h": 9
          },
          "type": "timeseries",
          "title": "Busy by model, of the cards measured",
          "description": "Cards without a reading are left out, and are not taken for idle.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "avg by (model) (max by (cluster, node, uuid, index, vendor, model) (xpuview_card_busy_ratio{cluster=~\"$cluster\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))))",
              "instant": false,
              "range": true,
              "legendFormat": "{{model}}"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "percentunit",
              "min": 0,
              "max": 1,
              "color": {
                "mode": "palette-classic"
              },
              "custom": {
                "spanNulls": false,
                "showPoints": "auto",
                "stacking": {
                  "mode": "none"
                }
              }
            },
            "overrides": []
          },
          "options": {
            "legend": {
              "showLegend": true,
              "displayMode": "list",
              "placement": "bottom"
            },
            "tooltip": {
              "mode": "multi",
              "sort": "desc"
            }
          }
        },
        {
          "id": 15,
          "gridPos": {
            "x": 12,
            "y": 17,
            "w": 12,
            "h": 9
          },
          "type": "timeseries",
          "title": "Cards wanted of one model alone",
          "description": "Work that several models could serve is left out. Workload usage has all of it.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "sum by (model) (max by (cluster, vendor, model) (xpuview_model_cards_pending{cluster=~\"$cluster\", model=~\"$model\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))))",
              "instant": false,
              "range": true,
              "legendFormat": "{{model}} pending"
            },
            {
              "refId": "B",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "sum by (model) (max by (cluster, vendor, model) (xpuview_model_cards_queued{cluster=~\"$cluster\", model=~\"$model\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))))",
              "instant": false,
              "range": true,
              "legendFormat": "{{model}} queued"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "none",
              "min": 0,
              "color": {
                "mode": "palette-classic"
              },
              "custom": {
                "spanNulls": false,
                "showPoints": "auto",
                "stacking": {
                  "mode": "none"
                }
              }
            },
            "overrides": []
          },
          "options": {
            "legend": {
              "showLegend": true,
              "displayMode": "list",
              "placement": "bottom"
            },
            "tooltip": {
              "mode": "multi",
              "sort": "desc"
            }
          }
        },
        {
          "id": 16,
          "gridPos": {
            "x": 0,
            "y": 26,
            "w": 24,
            "h": 9
          },
          "type": "table",
          "title": "Models",
          "description": "As `xpuview free`. Pending and queued are the cards wanted of this model alone.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (cluster, vendor, model) (xpuview_model_cards{cluster=~\"$cluster\", model=~\"$model\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))",
              "instant": true,
              "range": false,
              "format": "table"
            },
            {
              "refId": "B",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (cluster, vendor, model) (xpuview_model_cards_held{cluster=~\"$cluster\", model=~\"$model\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))",
              "instant": true,
              "range": false,
              "format": "table"
            },
            {
              "refId": "C",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (cluster, vendor, model) (xpuview_model_cards_free{cluster=~\"$cluster\", model=~\"$model\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))",
              "instant": true,
              "range": false,
              "format": "table"
            },
            {
              "refId": "D",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (cluster, vendor, model) (xpuview_model_cards_usable{cluster=~\"$cluster\", model=~\"$model\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))",
              "instant": true,
              "range": false,
              "format": "table"
            },
            {
              "refId": "E",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (cluster, vendor, model) (xpuview_model_cards_pending{cluster=~\"$cluster\", model=~\"$model\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))",
              "instant": true,
              "range": false,
              "format": "table"
            },
            {
              "refId": "F",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (cluster, vendor, model) (xpuview_model_cards_queued{cluster=~\"$cluster\", model=~\"$model\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))",
              "instant": true,
              "range": false,
              "format": "table"
            },
            {
              "refId": "G",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (cluster, vendor, model) (xpuview_model_exact{cluster=~\"$cluster\", model=~\"$model\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))",
              "instant": true,
              "range": false,
              "format": "table"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  }
                ]
              }
            },
            "overrides": [
              {
                "matcher": {
                  "id": "byName",
                  "options": "Cards"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "none"
                  }
                ]
              },
              {
                "matcher": {
                  "id": "byName",
                  "options": "Held"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "none"
                  }
                ]
              },
              {
                "matcher": {
                  "id": "byName",
                  "options": "Free"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "none"
                  }
                ]
              },
              {
                "matcher": {
                  "id": "byName",
                  "options": "Usable"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "none"
                  }
                ]
              },
              {
                "matcher": {
                  "id": "byName",
                  "options": "Pending"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "none"
                  }
                ]
              },
              {
                "matcher": {
                  "id": "byName",
                  "options": "Queued"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "none"
                  }
                ]
              },
              {
                "matcher": {
                  "id": "byName",
                  "options": "Supply"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "none"
                  },
                  {
                    "id": "mappings",
                    "value": [
                      {
                        "type": "value",
                        "options": {
                          "0": {
                            "text": "bound or estimate",
                            "color": "orange"
                          },
                          "1": {
                            "text": "exact"
                          }
                        }
                      }
                    ]
                  },
                  {
                    "id": "custom.cellOptions",
                    "value": {
                      "type": "color-text"
                    }
                  }
                ]
              }
            ]
          },
          "options": {
            "showHeader": true,
            "sortBy": [
              {
                "displayName": "Cards",
                "desc": true
              }
            ]
          },
          "transformations": [
            {
              "id": "merge",
              "options": {}
            },
            {
              "id": "organize",
              "options": {
                "excludeByName": {
                  "Time": true
                },
                "indexByName": {
                  "cluster": 0,
                  "vendor": 1,
                  "model": 2,
                  "Value #A": 3,
                  "Value #B": 4,
                  "Value #C": 5,
                  "Value #D": 6,
                  "Value #E": 7,
                  "Value #F": 8,
                  "Value #G": 9
                },
                "renameByName": {
                  "cluster": "Cluster",
                  "vendor": "Vendor",
                  "model": "Model",
                  "Value #A": "Cards",
                  "Value #B": "Held",
                  "Value #C": "Free",
                  "Value #D": "Usable",
                  "Value #E": "Pending",
                  "Value #F": "Queued",
                  "Value #G": "Supply"
                }
              }
            }
          ]
        },
        {
          "id": 17,
          "gridPos": {
            "x": 0,
            "y": 35,
            "w": 24,
            "h": 9
          },
          "type": "table",
          "title": "Nodes",
          "description": "Unavailable cards are unheld, and unhealthy, withheld, cordoned or not on offer.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (cluster, node, vendor, model) (xpuview_node_cards{cluster=~\"$cluster\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))",
              "instant": true,
              "range": false,
              "format": "table"
            },
            {
              "refId": "B",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (cluster, node, vendor, model) (xpuview_node_cards_held{cluster=~\"$cluster\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))",
              "instant": true,
              "range": false,
              "format": "table"
            },
            {
              "refId": "C",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (cluster, node, vendor, model) (xpuview_node_cards_free{cluster=~\"$cluster\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))",
              "instant": true,
              "range": false,
              "format": "table"
            },
            {
              "refId": "D",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (cluster, node, vendor, model) (xpuview_node_cards_unavailable{cluster=~\"$cluster\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))",
              "instant": true,
              "range": false,
              "format": "table"
            },
            {
              "refId": "E",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (cluster, node, vendor, model) (xpuview_node_exact{cluster=~\"$cluster\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))",
              "instant": true,
              "range": false,
              "format": "table"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  }
                ]
              }
            },
            "overrides": [
              {
                "matcher": {
                  "id": "byName",
                  "options": "Cards"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "none"
                  }
                ]
              },
              {
                "matcher": {
                  "id": "byName",
                  "options": "Held"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "none"
                  }
                ]
              },
              {
                "matcher": {
                  "id": "byName",
                  "options": "Free"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "none"
                  }
                ]
              },
              {
                "matcher": {
                  "id": "byName",
                  "options": "Unavailable"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "none"
                  }
                ]
              },
              {
                "matcher": {
                  "id": "byName",
                  "options": "Supply"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "none"
                  },
                  {
                    "id": "mappings",
                    "value": [
                      {
                        "type": "value",
                        "options": {
                          "0": {
                            "text": "bound or estimate",
                            "color": "orange"
                          },
                          "1": {
                            "text": "exact"
                          }
                        }
                      }
                    ]
                  },
                  {
                    "id": "custom.cellOptions",
                    "value": {
                      "type": "color-text"
                    }
                  }
                ]
              }
            ]
          },
          "options": {
            "showHeader": true,
            "sortBy": [
              {
                "displayName": "Cards",
                "desc": true
              }
            ]
          },
          "transformations": [
            {
              "id": "merge",
              "options": {}
            },
            {
              "id": "organize",
              "options": {
                "excludeByName": {
                  "Time": true
                },
                "indexByName": {
                  "cluster": 0,
                  "node": 1,
                  "vendor": 2,
                  "model": 3,
                  "Value #A": 4,
                  "Value #B": 5,
                  "Value #C": 6,
                  "Value #D": 7,
                  "Value #E": 8
                },
                "renameByName": {
                  "cluster": "Cluster",
                  "node": "Node",
                  "vendor": "Vendor",
                  "model": "Model",
                  "Value #A": "Cards",
                  "Value #B": "Held",
                  "Value #C": "Free",
                  "Value #D": "Unavailable",
                  "Value #E": "Supply"
                }
              }
            }
          ]
        }
      ]
    }
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: xpuview-workloads-dashboard
  labels:
    app.kubernetes.io/name: xpuview
    grafana_dashboard: "1"
data:
  xpuview-workloads.json: |
    {
      "uid": "xpuview-workloads",
      "title": "xpuview / Workload usage",
      "tags": [
        "xpuview"
      ],
      "schemaVersion": 39,
      "time": {
        "from": "now-6h",
        "to": "now"
      },
      "refresh": "1m",
      "graphTooltip": 1,
      "links": [
        {
          "type": "dashboards",
          "title": "xpuview",
          "tags": [
            "xpuview"
          ],
          "includeVars": true,
          "keepTime": true
        }
      ],
      "templating": {
        "list": [
          {
            "type": "datasource",
            "name": "datasource",
            "label": "Source",
            "query": "prometheus"
          },
          {
            "type": "query",
            "name": "cluster",
            "label": "Cluster",
            "datasource": {
              "type": "prometheus",
              "uid": "${datasource}"
            },
            "query": "label_values(xpuview_ready, cluster)",
            "refresh": 2,
            "sort": 1,
            "multi": true,
            "includeAll": true,
            "allValue": ".*",
            "current": {
              "text": "All",
              "value": "$__all"
            }
          },
          {
            "type": "query",
            "name": "namespace",
            "label": "Namespace",
            "datasource": {
              "type": "prometheus",
              "uid": "${datasource}"
            },
            "query": "label_values(xpuview_workload_cards_measured{cluster=~\"$cluster\", exported_namespace=\"\"}, namespace)",
            "refresh": 2,
            "sort": 1,
            "multi": true,
            "includeAll": true,
            "allValue": ".*",
            "current": {
              "text": "All",
              "value": "$__all"
            }
          },
          {
            "type": "query",
            "name": "model",
            "label": "Model",
            "datasource": {
              "type": "prometheus",
              "uid": "${datasource}"
            },
            "query": "label_values(xpuview_model_exact{cluster=~\"$cluster\"}, model)",
            "refresh": 2,
            "sort": 1,
            "multi": true,
            "includeAll": true,
            "allValue": ".*",
            "current": {
              "text": "All",
              "value": "$__all"
            }
          }
        ]
      },
      "panels": [
        {
          "id": 1,
          "gridPos": {
            "x": 0,
            "y": 0,
            "w": 4,
            "h": 4
          },
          "type": "stat",
          "title": "Cards held",
          "description": "Reserved, as a sum of shares of physical cards.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "label_replace(sum(max by (cluster, namespace, workload, vendor, model) (xpuview_workload_cards_held{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) and on () min((0 * max by (cluster, namespace, workload, vendor, model) (xpuview_workload_cards_held{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))) + 1 or 0 * max by (cluster, namespace, workload, vendor, model) (xpuview_workload_cards_measured{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))))) == 1, \"mark\", \"exact\", \"\", \"\") or on () label_replace(sum(max by (cluster, namespace, workload, vendor, model) (xpuview_workload_cards_held{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))), \"mark\", \"bound or estimate\", \"\", \"\")",
              "instant": true,
              "range": false,
              "legendFormat": "{{mark}}"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "none",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  }
                ]
              }
            },
            "overrides": []
          },
          "options": {
            "reduceOptions": {
              "calcs": [
                "last"
              ],
              "values": false
            },
            "textMode": "value_and_name",
            "colorMode": "value",
            "graphMode": "none"
          }
        },
        {
          "id": 2,
          "gridPos": {
            "x": 4,
            "y": 0,
            "w": 5,
            "h": 4
          },
          "type": "stat",
          "title": "Cards busy",
          "description": "Each measured share times its utilisation. A bound if some share is unmeasured.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "label_replace(sum(max by (cluster, namespace, workload, vendor, model) (xpuview_workload_cards_busy{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) and on () min((max by (cluster, namespace, workload, vendor, model) (xpuview_workload_cards_measured{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))) >= bool max by (cluster, namespace, workload, vendor, model) (xpuview_workload_cards_held{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))) or 0 * max by (cluster, namespace, workload, vendor, model) (xpuview_workload_cards_measured{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))))) == 1, \"mark\", \"exact\", \"\", \"\") or on () label_replace(sum(max by (cluster, namespace, workload, vendor, model) (xpuview_workload_cards_busy{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))), \"mark\", \"bound or estimate\", \"\", \"\")",
              "instant": true,
              "range": false,
              "legendFormat": "{{mark}}"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "none",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  }
                ]
              }
            },
            "overrides": []
          },
          "options": {
            "reduceOptions": {
              "calcs": [
                "last"
              ],
              "values": false
            },
            "textMode": "value_and_name",
            "colorMode": "value",
            "graphMode": "none"
          }
        },
        {
          "id": 3,
          "gridPos": {
            "x": 9,
            "y": 0,
            "w": 5,
            "h": 4
          },
          "type": "stat",
          "title": "Cards idle just now",
          "description": "Of holders whose cards are all under 5%, and that are not on standby.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "label_replace(sum(max by (cluster, namespace, workload, vendor, model) (xpuview_workload_cards_idle{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) and on () min((max by (cluster, namespace, workload, vendor, model) (xpuview_workload_cards_measured{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))) >= bool max by (cluster, namespace, workload, vendor, model) (xpuview_workload_cards_held{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))) or 0 * max by (cluster, namespace, workload, vendor, model) (xpuview_workload_cards_measured{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))))) == 1, \"mark\", \"exact\", \"\", \"\") or on () label_replace(sum(max by (cluster, namespace, workload, vendor, model) (xpuview_workload_cards_idle{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))), \"mark\", \"bound or estimate\", \"\", \"\")",
              "instant": true,
              "range": false,
              "legendFormat": "{{mark}}"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "none",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  }
                ]
              }
            },
            "overrides": []
          },
          "options": {
            "reduceOptions": {
              "calcs": [
                "last"
              ],
              "values": false
            },
            "textMode": "value_and_name",
            "colorMode": "value",
            "graphMode": "none"
          }
        },
        {
          "id": 4,
          "gridPos": {
            "x": 14,
            "y": 0,
            "w": 5,
            "h": 4
          },
          "type": "stat",
          "title": "Pods pending, for any model",
          "description": "Pods that want cards and have no node.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "sum(max by (cluster, namespace, workload, state) (xpuview_workload_pods_waiting{cluster=~\"$cluster\", namespace=~\"$namespace\", exported_namespace=\"\", state=\"pending\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) or 0 * count(max by (cluster, kind, name, node, state) (xpuview_source_up{cluster=~\"$cluster\", exported_node=\"\", kind=\"api\", name=\"pods\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))) == 1 unless on () xpuview_workload_pods_waiting{cluster=~\"$cluster\", exported_namespace!=\"\"})",
              "instant": true,
              "range": false,
              "legendFormat": "Pods pending, for any model"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "none",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  }
                ]
              }
            },
            "overrides": []
          },
          "options": {
            "reduceOptions": {
              "calcs": [
                "last"
              ],
              "values": false
            },
            "textMode": "value",
            "colorMode": "value",
            "graphMode": "none"
          }
        },
        {
          "id": 5,
          "gridPos": {
            "x": 19,
            "y": 0,
            "w": 5,
            "h": 4
          },
          "type": "stat",
          "title": "Clusters silent or stale",
          "description": "Those scraped within this range whose figures are now lacking, or old.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "count(max by (cluster) (max_over_time(xpuview_ready{cluster=~\"$cluster\"}[$__range])) unless on (cluster) xpuview_stale{cluster=~\"$cluster\"} == 0) or 0 * count(max by (cluster) (max_over_time(xpuview_ready{cluster=~\"$cluster\"}[$__range])))",
              "instant": true,
              "range": false,
              "legendFormat": "Clusters silent or stale"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "none",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  },
                  {
                    "color": "red",
                    "value": 1
                  }
                ]
              }
            },
            "overrides": []
          },
          "options": {
            "reduceOptions": {
              "calcs": [
                "last"
              ],
              "values": false
            },
            "textMode": "value",
            "colorMode": "value",
            "graphMode": "none"
          }
        },
        {
          "id": 6,
          "gridPos": {
            "x": 0,
            "y": 4,
            "w": 12,
            "h": 9
          },
          "type": "timeseries",
          "title": "Cards held by namespace",
          "description": "Reserved, as a sum of shares of physical cards.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "label_replace(sum by (namespace) (max by (cluster, namespace, workload, vendor, model) (xpuview_workload_cards_held{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) and on (namespace) min by (namespace) ((0 * max by (cluster, namespace, workload, vendor, model) (xpuview_workload_cards_held{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))) + 1 or 0 * max by (cluster, namespace, workload, vendor, model) (xpuview_workload_cards_measured{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))))) == 1, \"mark\", \"exact\", \"\", \"\") or on (namespace) label_replace(sum by (namespace) (max by (cluster, namespace, workload, vendor, model) (xpuview_workload_cards_held{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))), \"mark\", \"bound or estimate\", \"\", \"\")",
              "instant": false,
              "range": true,
              "legendFormat": "{{namespace}} ({{mark}})"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "none",
              "min": 0,
              "color": {
                "mode": "palette-classic"
              },
              "custom": {
                "spanNulls": false,
                "showPoints": "auto",
                "stacking": {
                  "mode": "none"
                }
              }
            },
            "overrides": []
          },
          "options": {
            "legend": {
              "showLegend": true,
              "displayMode": "list",
              "placement": "bottom"
            },
            "tooltip": {
              "mode": "multi",
              "sort": "desc"
            }
          }
        },
        {
          "id": 7,
          "gridPos": {
            "x": 12,
            "y": 4,
            "w": 12,
            "h": 9
          },
          "type": "timeseries",
          "title": "Cards busy by namespace",
          "description": "Each measured share times its utilisation. A bound if some share is unmeasured.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "label_replace(sum by (namespace) (max by (cluster, namespace, workload, vendor, model) (xpuview_workload_cards_busy{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) and on (namespace) min by (namespace) ((max by (cluster, namespace, workload, vendor, model) (xpuview_workload_cards_measured{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))) >= bool max by (cluster, namespace, workload, vendor, model) (xpuview_workload_cards_held{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))) or 0 * max by (cluster, namespace, workload, vendor, model) (xpuview_workload_cards_measured{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))))) == 1, \"mark\", \"exact\", \"\", \"\") or on (namespace) label_replace(sum by (namespace) (max by (cluster, namespace, workload, vendor, model) (xpuview_workload_cards_busy{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))), \"mark\", \"bound or estimate\", \"\", \"\")",
              "instant": false,
              "range": true,
              "legendFormat": "{{namespace}} ({{mark}})"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "none",
              "min": 0,
              "color": {
                "mode": "palette-classic"
              },
              "custom": {
                "spanNulls": false,
                "showPoints": "auto",
                "stacking": {
                  "mode": "none"
                }
              }
            },
            "overrides": []
          },
          "options": {
            "legend": {
              "showLegend": true,
              "displayMode": "list",
              "placement": "bottom"
            },
            "tooltip": {
              "mode": "multi",
              "sort": "desc"
            }
          }
        },
        {
          "id": 8,
          "gridPos": {
            "x": 0,
            "y": 13,
            "w": 12,
            "h": 9
          },
          "type": "timeseries",
          "title": "Busy by workload, of the shares measured",
          "description": "The 20 highest at each moment. A sharer without a reading of its own has its card's.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "topk(20, sum by (cluster, namespace, workload) (max by (cluster, namespace, workload, vendor, model) (xpuview_workload_cards_busy{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) / sum by (cluster, namespace, workload) (max by (cluster, namespace, workload, vendor, model) (xpuview_workload_cards_measured{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))))",
              "instant": false,
              "range": true,
              "legendFormat": "{{cluster}} {{namespace}} {{workload}}"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "percentunit",
              "min": 0,
              "max": 1,
              "color": {
                "mode": "palette-classic"
              },
              "custom": {
                "spanNulls": false,
                "showPoints": "auto",
                "stacking": {
                  "mode": "none"
                }
              }
            },
            "overrides": []
          },
          "options": {
            "legend": {
              "showLegend": true,
              "displayMode": "list",
              "placement": "bottom"
            },
            "tooltip": {
              "mode": "multi",
              "sort": "desc"
            }
          }
        },
        {
          "id": 9,
          "gridPos": {
            "x": 12,
            "y": 13,
            "w": 12,
            "h": 9
          },
          "type": "timeseries",
          "title": "Card memory by workload",
          "description": "The 20 highest at each moment. It is unknown for a sharer without a reading of its own.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "topk(20, label_replace(sum by (cluster, namespace, workload) (max by (cluster, namespace, workload, vendor, model) (xpuview_workload_memory_used_bytes{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) and on (cluster, namespace, workload) min by (cluster, namespace, workload) ((0 * max by (cluster, namespace, workload, vendor, model) (xpuview_workload_memory_used_bytes{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))) + 1 or 0 * max by (cluster, namespace, workload, vendor, model) (xpuview_workload_cards_measured{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))))) == 1, \"mark\", \"exact\", \"\", \"\") or on (cluster, namespace, workload) label_replace(sum by (cluster, namespace, workload) (max by (cluster, namespace, workload, vendor, model) (xpuview_workload_memory_used_bytes{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))), \"mark\", \"bound or estimate\", \"\", \"\"))",
              "instant": false,
              "range": true,
              "legendFormat": "{{cluster}} {{namespace}} {{workload}} ({{mark}})"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "bytes",
              "min": 0,
              "color": {
                "mode": "palette-classic"
              },
              "custom": {
                "spanNulls": false,
                "showPoints": "auto",
                "stacking": {
                  "mode": "none"
                }
              }
            },
            "overrides": []
          },
          "options": {
            "legend": {
              "showLegend": true,
              "displayMode": "list",
              "placement": "bottom"
            },
            "tooltip": {
              "mode": "multi",
              "sort": "desc"
            }
          }
        },
        {
          "id": 10,
          "gridPos": {
            "x": 0,
            "y": 22,
            "w": 24,
            "h": 9
          },
          "type": "table",
          "title": "Workloads",
          "description": "Busy and idle are of the measured cards. Past the 1,000 largest workloads, the rest of a namespace are one row.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (cluster, namespace, workload, vendor, model) (xpuview_workload_cards_held{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))",
              "instant": true,
              "range": false,
              "format": "table"
            },
            {
              "refId": "B",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (cluster, namespace, workload, vendor, model) (xpuview_workload_cards_measured{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))",
              "instant": true,
              "range": false,
              "format": "table"
            },
            {
              "refId": "C",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (cluster, namespace, workload, vendor, model) (xpuview_workload_cards_busy{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))) / max by (cluster, namespace, workload, vendor, model) (xpuview_workload_cards_measured{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))",
              "instant": true,
              "range": false,
              "format": "table"
            },
            {
              "refId": "D",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (cluster, namespace, workload, vendor, model) (xpuview_workload_cards_idle{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))",
              "instant": true,
              "range": false,
              "format": "table"
            },
            {
              "refId": "E",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (cluster, namespace, workload, vendor, model) (xpuview_workload_memory_used_bytes{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))",
              "instant": true,
              "range": false,
              "format": "table"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  }
                ]
              }
            },
            "overrides": [
              {
                "matcher": {
                  "id": "byName",
                  "options": "Held"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "none"
                  }
                ]
              },
              {
                "matcher": {
                  "id": "byName",
                  "options": "Measured"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "none"
                  }
                ]
              },
              {
                "matcher": {
                  "id": "byName",
                  "options": "Busy"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "percentunit"
                  }
                ]
              },
              {
                "matcher": {
                  "id": "byName",
                  "options": "Idle now"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "none"
                  }
                ]
              },
              {
                "matcher": {
                  "id": "byName",
                  "options": "Memory"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "bytes"
                  }
                ]
              }
            ]
          },
          "options": {
            "showHeader": true,
            "sortBy": [
              {
                "displayName": "Held",
                "desc": true
              }
            ]
          },
          "transformations": [
            {
              "id": "merge",
              "options": {}
            },
            {
              "id": "organize",
              "options": {
                "excludeByName": {
                  "Time": true
                },
                "indexByName": {
                  "cluster": 0,
                  "namespace": 1,
                  "workload": 2,
                  "vendor": 3,
                  "model": 4,
                  "Value #A": 5,
                  "Value #B": 6,
                  "Value #C": 7,
                  "Value #D": 8,
                  "Value #E": 9
                },
                "renameByName": {
                  "cluster": "Cluster",
                  "namespace": "Namespace",
                  "workload": "Workload",
                  "vendor": "Vendor",
                  "model": "Model",
                  "Value #A": "Held",
                  "Value #B": "Measured",
                  "Value #C": "Busy",
                  "Value #D": "Idle now",
                  "Value #E": "Memory"
                }
              }
            }
          ]
        },
        {
          "id": 11,
          "gridPos": {
            "x": 0,
            "y": 31,
            "w": 12,
            "h": 9
          },
          "type": "table",
          "title": "Holders that are idle just now",
          "description": "With the time for which each was seen idle within the dashboard's range. `xpuview idle` also sees what happened between two scrapes.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "count_over_time(max by (cluster, namespace, workload, holder, node) (max by (cluster, namespace, workload, holder, node, vendor, model) (xpuview_holder_idle{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))))[$__range:$__interval]) * $__interval_ms / 1000 and max by (cluster, namespace, workload, holder, node) (max by (cluster, namespace, workload, holder, node, vendor, model) (xpuview_holder_idle{cluster=~\"$cluster\", namespace=~\"$namespace\", model=~\"$model\", exported_namespace=\"\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))))",
              "instant": true,
              "range": false,
              "format": "table"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  }
                ]
              }
            },
            "overrides": [
              {
                "matcher": {
                  "id": "byName",
                  "options": "Seen idle for"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "s"
                  }
                ]
              }
            ]
          },
          "options": {
            "showHeader": true,
            "sortBy": [
              {
                "displayName": "Seen idle for",
                "desc": true
              }
            ]
          },
          "transformations": [
            {
              "id": "merge",
              "options": {}
            },
            {
              "id": "organize",
              "options": {
                "excludeByName": {
                  "Time": true
                },
                "indexByName": {
                  "cluster": 0,
                  "namespace": 1,
                  "workload": 2,
                  "holder": 3,
                  "node": 4,
                  "Value": 5
                },
                "renameByName": {
                  "cluster": "Cluster",
                  "namespace": "Namespace",
                  "workload": "Workload",
                  "holder": "Holder",
                  "node": "Node",
                  "Value": "Seen idle for"
                }
              }
            }
          ],
          "interval": "1m"
        },
        {
          "id": 12,
          "gridPos": {
            "x": 12,
            "y": 31,
            "w": 12,
            "h": 9
          },
          "type": "table",
          "title": "Waiting, for any model",
          "description": "Pending pods have no node. Queued ones are held back by a queue.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "time() - max by (cluster, namespace, workload, state) (xpuview_workload_waiting_since_timestamp_seconds{cluster=~\"$cluster\", namespace=~\"$namespace\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))",
              "instant": true,
              "range": false,
              "format": "table"
            },
            {
              "refId": "B",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (cluster, namespace, workload, state) (xpuview_workload_pods_waiting{cluster=~\"$cluster\", namespace=~\"$namespace\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))",
              "instant": true,
              "range": false,
              "format": "table"
            },
            {
              "refId": "C",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (cluster, namespace, workload, state) (xpuview_workload_cards_waiting{cluster=~\"$cluster\", namespace=~\"$namespace\", exported_namespace=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))",
              "instant": true,
              "range": false,
              "format": "table"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  }
                ]
              }
            },
            "overrides": [
              {
                "matcher": {
                  "id": "byName",
                  "options": "Waited"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "s"
                  }
                ]
              },
              {
                "matcher": {
                  "id": "byName",
                  "options": "Pods"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "none"
                  }
                ]
              },
              {
                "matcher": {
                  "id": "byName",
                  "options": "Cards"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "none"
                  }
                ]
              }
            ]
          },
          "options": {
            "showHeader": true,
            "sortBy": [
              {
                "displayName": "Waited",
                "desc": true
              }
            ]
          },
          "transformations": [
            {
              "id": "merge",
              "options": {}
            },
            {
              "id": "organize",
              "options": {
                "excludeByName": {
                  "Time": true
                },
                "indexByName": {
                  "cluster": 0,
                  "namespace": 1,
                  "workload": 2,
                  "state": 3,
                  "Value #A": 4,
                  "Value #B": 5,
                  "Value #C": 6
                },
                "renameByName": {
                  "cluster": "Cluster",
                  "namespace": "Namespace",
                  "workload": "Workload",
                  "state": "State",
                  "Value #A": "Waited",
                  "Value #B": "Pods",
                  "Value #C": "Cards"
                }
              }
            }
          ]
        }
      ]
    }
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: xpuview-devices-dashboard
  labels:
    app.kubernetes.io/name: xpuview
    grafana_dashboard: "1"
data:
  xpuview-devices.json: |
    {
      "uid": "xpuview-devices",
      "title": "xpuview / Device usage",
      "tags": [
        "xpuview"
      ],
      "schemaVersion": 39,
      "time": {
        "from": "now-6h",
        "to": "now"
      },
      "refresh": "1m",
      "graphTooltip": 1,
      "links": [
        {
          "type": "dashboards",
          "title": "xpuview",
          "tags": [
            "xpuview"
          ],
          "includeVars": true,
          "keepTime": true
        }
      ],
      "templating": {
        "list": [
          {
            "type": "datasource",
            "name": "datasource",
            "label": "Source",
            "query": "prometheus"
          },
          {
            "type": "query",
            "name": "cluster",
            "label": "Cluster",
            "datasource": {
              "type": "prometheus",
              "uid": "${datasource}"
            },
            "query": "label_values(xpuview_ready, cluster)",
            "refresh": 2,
            "sort": 1,
            "multi": true,
            "includeAll": true,
            "allValue": ".*",
            "current": {
              "text": "All",
              "value": "$__all"
            }
          },
          {
            "type": "query",
            "name": "node",
            "label": "Node",
            "datasource": {
              "type": "prometheus",
              "uid": "${datasource}"
            },
            "query": "label_values(xpuview_node_exact{cluster=~\"$cluster\", exported_node=\"\"}, node)",
            "refresh": 2,
            "sort": 1,
            "multi": true,
            "includeAll": true,
            "allValue": ".*",
            "current": {
              "text": "All",
              "value": "$__all"
            }
          },
          {
            "type": "query",
            "name": "model",
            "label": "Model",
            "datasource": {
              "type": "prometheus",
              "uid": "${datasource}"
            },
            "query": "label_values(xpuview_node_exact{cluster=~\"$cluster\", node=~\"$node\", exported_node=\"\"}, model)",
            "refresh": 2,
            "sort": 1,
            "multi": true,
            "includeAll": true,
            "allValue": ".*",
            "current": {
              "text": "All",
              "value": "$__all"
            }
          }
        ]
      },
      "panels": [
        {
          "id": 1,
          "gridPos": {
            "x": 0,
            "y": 0,
            "w": 3,
            "h": 4
          },
          "type": "stat",
          "title": "Cards",
          "description": "Physical cards.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "label_replace(sum(max by (cluster, node, vendor, model) (xpuview_node_cards{cluster=~\"$cluster\", node=~\"$node\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) and on () min(max by (cluster, node, vendor, model) (xpuview_node_exact{cluster=~\"$cluster\", node=~\"$node\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) == 1, \"mark\", \"exact\", \"\", \"\") or on () label_replace(sum(max by (cluster, node, vendor, model) (xpuview_node_cards{cluster=~\"$cluster\", node=~\"$node\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))), \"mark\", \"bound or estimate\", \"\", \"\")",
              "instant": true,
              "range": false,
              "legendFormat": "{{mark}}"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "none",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  }
                ]
              }
            },
            "overrides": []
          },
          "options": {
            "reduceOptions": {
              "calcs": [
                "last"
              ],
              "values": false
            },
            "textMode": "value_and_name",
            "colorMode": "value",
            "graphMode": "none"
          }
        },
        {
          "id": 2,
          "gridPos": {
            "x": 3,
            "y": 0,
            "w": 3,
            "h": 4
          },
          "type": "stat",
          "title": "Cards measured",
          "description": "Cards whose utilisation is known.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "count(max by (cluster, node, uuid, index, vendor, model) (xpuview_card_busy_ratio{cluster=~\"$cluster\", node=~\"$node\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))))",
              "instant": true,
              "range": false,
              "legendFormat": "Cards measured"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "none",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  }
                ]
              }
            },
            "overrides": []
          },
          "options": {
            "reduceOptions": {
              "calcs": [
                "last"
              ],
              "values": false
            },
            "textMode": "value",
            "colorMode": "value",
            "graphMode": "none"
          }
        },
        {
          "id": 3,
          "gridPos": {
            "x": 6,
            "y": 0,
            "w": 4,
            "h": 4
          },
          "type": "stat",
          "title": "Busy, of those measured",
          "description": "Cards without a reading are left out, and are not taken for idle.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "avg(max by (cluster, node, uuid, index, vendor, model) (xpuview_card_busy_ratio{cluster=~\"$cluster\", node=~\"$node\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))))",
              "instant": true,
              "range": false,
              "legendFormat": "Busy, of those measured"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "percentunit",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  }
                ]
              }
            },
            "overrides": []
          },
          "options": {
            "reduceOptions": {
              "calcs": [
                "last"
              ],
              "values": false
            },
            "textMode": "value",
            "colorMode": "value",
            "graphMode": "none"
          }
        },
        {
          "id": 4,
          "gridPos": {
            "x": 10,
            "y": 0,
            "w": 3,
            "h": 4
          },
          "type": "stat",
          "title": "Memory used",
          "description": "A bound if some card has no reading.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "label_replace(sum(max by (cluster, node, uuid, index, vendor, model) (xpuview_card_memory_used_bytes{cluster=~\"$cluster\", node=~\"$node\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) and on () min(count by (cluster, node) (max by (cluster, node, uuid, index, vendor, model) (xpuview_card_memory_used_bytes{cluster=~\"$cluster\", node=~\"$node\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) >= bool sum by (cluster, node) (max by (cluster, node, vendor, model) (xpuview_node_cards{cluster=~\"$cluster\", node=~\"$node\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) or 0 * sum by (cluster, node) (max by (cluster, node, vendor, model) (xpuview_node_exact{cluster=~\"$cluster\", node=~\"$node\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) or 0 * count by (cluster, node) (max by (cluster, node, uuid, index, vendor, model) (xpuview_card_memory_used_bytes{cluster=~\"$cluster\", node=~\"$node\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))))) == 1, \"mark\", \"exact\", \"\", \"\") or on () label_replace(sum(max by (cluster, node, uuid, index, vendor, model) (xpuview_card_memory_used_bytes{cluster=~\"$cluster\", node=~\"$node\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))), \"mark\", \"bound or estimate\", \"\", \"\")",
              "instant": true,
              "range": false,
              "legendFormat": "{{mark}}"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "bytes",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  }
                ]
              }
            },
            "overrides": []
          },
          "options": {
            "reduceOptions": {
              "calcs": [
                "last"
              ],
              "values": false
            },
            "textMode": "value_and_name",
            "colorMode": "value",
            "graphMode": "none"
          }
        },
        {
          "id": 5,
          "gridPos": {
            "x": 13,
            "y": 0,
            "w": 4,
            "h": 4
          },
          "type": "stat",
          "title": "Power",
          "description": "A bound if some card has no reading.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "label_replace(sum(max by (cluster, node, uuid, index, vendor, model) (xpuview_card_power_watts{cluster=~\"$cluster\", node=~\"$node\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) and on () min(count by (cluster, node) (max by (cluster, node, uuid, index, vendor, model) (xpuview_card_power_watts{cluster=~\"$cluster\", node=~\"$node\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) >= bool sum by (cluster, node) (max by (cluster, node, vendor, model) (xpuview_node_cards{cluster=~\"$cluster\", node=~\"$node\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) or 0 * sum by (cluster, node) (max by (cluster, node, vendor, model) (xpuview_node_exact{cluster=~\"$cluster\", node=~\"$node\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) or 0 * count by (cluster, node) (max by (cluster, node, uuid, index, vendor, model) (xpuview_card_power_watts{cluster=~\"$cluster\", node=~\"$node\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))))) == 1, \"mark\", \"exact\", \"\", \"\") or on () label_replace(sum(max by (cluster, node, uuid, index, vendor, model) (xpuview_card_power_watts{cluster=~\"$cluster\", node=~\"$node\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))), \"mark\", \"bound or estimate\", \"\", \"\")",
              "instant": true,
              "range": false,
              "legendFormat": "{{mark}}"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "watt",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  }
                ]
              }
            },
            "overrides": []
          },
          "options": {
            "reduceOptions": {
              "calcs": [
                "last"
              ],
              "values": false
            },
            "textMode": "value_and_name",
            "colorMode": "value",
            "graphMode": "none"
          }
        },
        {
          "id": 6,
          "gridPos": {
            "x": 17,
            "y": 0,
            "w": 3,
            "h": 4
          },
          "type": "stat",
          "title": "Hottest, of those measured",
          "description": "The highest temperature that a card reports.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max(max by (cluster, node, uuid, index, vendor, model) (xpuview_card_temperature_celsius{cluster=~\"$cluster\", node=~\"$node\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))))",
              "instant": true,
              "range": false,
              "legendFormat": "Hottest, of those measured"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "celsius",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  }
                ]
              }
            },
            "overrides": []
          },
          "options": {
            "reduceOptions": {
              "calcs": [
                "last"
              ],
              "values": false
            },
            "textMode": "value",
            "colorMode": "value",
            "graphMode": "none"
          }
        },
        {
          "id": 7,
          "gridPos": {
            "x": 20,
            "y": 0,
            "w": 4,
            "h": 4
          },
          "type": "stat",
          "title": "Clusters silent or stale",
          "description": "Those scraped within this range whose figures are now lacking, or old.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "count(max by (cluster) (max_over_time(xpuview_ready{cluster=~\"$cluster\"}[$__range])) unless on (cluster) xpuview_stale{cluster=~\"$cluster\"} == 0) or 0 * count(max by (cluster) (max_over_time(xpuview_ready{cluster=~\"$cluster\"}[$__range])))",
              "instant": true,
              "range": false,
              "legendFormat": "Clusters silent or stale"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "none",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  },
                  {
                    "color": "red",
                    "value": 1
                  }
                ]
              }
            },
            "overrides": []
          },
          "options": {
            "reduceOptions": {
              "calcs": [
                "last"
              ],
              "values": false
            },
            "textMode": "value",
            "colorMode": "value",
            "graphMode": "none"
          }
        },
        {
          "id": 8,
          "gridPos": {
            "x": 0,
            "y": 4,
            "w": 12,
            "h": 9
          },
          "type": "timeseries",
          "title": "Busy",
          "description": "The 20 highest at each moment. Choose a node to see all of its cards.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "topk(20, max by (cluster, node, uuid, index, vendor, model) (xpuview_card_busy_ratio{cluster=~\"$cluster\", node=~\"$node\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))))",
              "instant": false,
              "range": true,
              "legendFormat": "{{cluster}} {{node}} {{index}} {{uuid}}"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "percentunit",
              "min": 0,
              "max": 1,
              "color": {
                "mode": "palette-classic"
              },
              "custom": {
                "spanNulls": false,
                "showPoints": "auto",
                "stacking": {
                  "mode": "none"
                }
              }
            },
            "overrides": []
          },
          "options": {
            "legend": {
              "showLegend": true,
              "displayMode": "list",
              "placement": "bottom"
            },
            "tooltip": {
              "mode": "multi",
              "sort": "desc"
            }
          }
        },
        {
          "id": 9,
          "gridPos": {
            "x": 12,
            "y": 4,
            "w": 12,
            "h": 9
          },
          "type": "timeseries",
          "title": "Memory",
          "description": "The 20 highest at each moment. Choose a node to see all of its cards.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "topk(20, max by (cluster, node, uuid, index, vendor, model) (xpuview_card_memory_used_bytes{cluster=~\"$cluster\", node=~\"$node\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))))",
              "instant": false,
              "range": true,
              "legendFormat": "{{cluster}} {{node}} {{index}} {{uuid}}"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "bytes",
              "min": 0,
              "color": {
                "mode": "palette-classic"
              },
              "custom": {
                "spanNulls": false,
                "showPoints": "auto",
                "stacking": {
                  "mode": "none"
                }
              }
            },
            "overrides": []
          },
          "options": {
            "legend": {
              "showLegend": true,
              "displayMode": "list",
              "placement": "bottom"
            },
            "tooltip": {
              "mode": "multi",
              "sort": "desc"
            }
          }
        },
        {
          "id": 10,
          "gridPos": {
            "x": 0,
            "y": 13,
            "w": 12,
            "h": 9
          },
          "type": "timeseries",
          "title": "Temperature",
          "description": "The 20 highest at each moment. Choose a node to see all of its cards.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "topk(20, max by (cluster, node, uuid, index, vendor, model) (xpuview_card_temperature_celsius{cluster=~\"$cluster\", node=~\"$node\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))))",
              "instant": false,
              "range": true,
              "legendFormat": "{{cluster}} {{node}} {{index}} {{uuid}}"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "celsius",
              "min": 0,
              "color": {
                "mode": "palette-classic"
              },
              "custom": {
                "spanNulls": false,
                "showPoints": "auto",
                "stacking": {
                  "mode": "none"
                }
              }
            },
            "overrides": []
          },
          "options": {
            "legend": {
              "showLegend": true,
              "displayMode": "list",
              "placement": "bottom"
            },
            "tooltip": {
              "mode": "multi",
              "sort": "desc"
            }
          }
        },
        {
          "id": 11,
          "gridPos": {
            "x": 12,
            "y": 13,
            "w": 12,
            "h": 9
          },
          "type": "timeseries",
          "title": "Power draw",
          "description": "The 20 highest at each moment. Choose a node to see all of its cards.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "topk(20, max by (cluster, node, uuid, index, vendor, model) (xpuview_card_power_watts{cluster=~\"$cluster\", node=~\"$node\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))))",
              "instant": false,
              "range": true,
              "legendFormat": "{{cluster}} {{node}} {{index}} {{uuid}}"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "watt",
              "min": 0,
              "color": {
                "mode": "palette-classic"
              },
              "custom": {
                "spanNulls": false,
                "showPoints": "auto",
                "stacking": {
                  "mode": "none"
                }
              }
            },
            "overrides": []
          },
          "options": {
            "legend": {
              "showLegend": true,
              "displayMode": "list",
              "placement": "bottom"
            },
            "tooltip": {
              "mode": "multi",
              "sort": "desc"
            }
          }
        },
        {
          "id": 12,
          "gridPos": {
            "x": 0,
            "y": 22,
            "w": 24,
            "h": 9
          },
          "type": "table",
          "title": "Each card",
          "description": "As `xpuview cards`, for those whose UUID or index is known.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (cluster, node, uuid, index, vendor, model) (xpuview_card_busy_ratio{cluster=~\"$cluster\", node=~\"$node\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))",
              "instant": true,
              "range": false,
              "format": "table"
            },
            {
              "refId": "B",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (cluster, node, uuid, index, vendor, model) (xpuview_card_held_ratio{cluster=~\"$cluster\", node=~\"$node\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))",
              "instant": true,
              "range": false,
              "format": "table"
            },
            {
              "refId": "C",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (cluster, node, uuid, index, vendor, model) (xpuview_card_memory_used_bytes{cluster=~\"$cluster\", node=~\"$node\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))",
              "instant": true,
              "range": false,
              "format": "table"
            },
            {
              "refId": "D",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (cluster, node, uuid, index, vendor, model) (xpuview_card_memory_bytes{cluster=~\"$cluster\", node=~\"$node\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))",
              "instant": true,
              "range": false,
              "format": "table"
            },
            {
              "refId": "E",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (cluster, node, uuid, index, vendor, model) (xpuview_card_temperature_celsius{cluster=~\"$cluster\", node=~\"$node\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))",
              "instant": true,
              "range": false,
              "format": "table"
            },
            {
              "refId": "F",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (cluster, node, uuid, index, vendor, model) (xpuview_card_power_watts{cluster=~\"$cluster\", node=~\"$node\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))",
              "instant": true,
              "range": false,
              "format": "table"
            },
            {
              "refId": "G",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (cluster, node, uuid, index, vendor, model) (xpuview_card_healthy{cluster=~\"$cluster\", node=~\"$node\", model=~\"$model\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))",
              "instant": true,
              "range": false,
              "format": "table"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  }
                ]
              }
            },
            "overrides": [
              {
                "matcher": {
                  "id": "byName",
                  "options": "Busy"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "percentunit"
                  }
                ]
              },
              {
                "matcher": {
                  "id": "byName",
                  "options": "Held"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "percentunit"
                  }
                ]
              },
              {
                "matcher": {
                  "id": "byName",
                  "options": "Memory used"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "bytes"
                  }
                ]
              },
              {
                "matcher": {
                  "id": "byName",
                  "options": "Memory"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "bytes"
                  }
                ]
              },
              {
                "matcher": {
                  "id": "byName",
                  "options": "Temperature"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "celsius"
                  }
                ]
              },
              {
                "matcher": {
                  "id": "byName",
                  "options": "Power"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "watt"
                  }
                ]
              },
              {
                "matcher": {
                  "id": "byName",
                  "options": "Health"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "none"
                  },
                  {
                    "id": "mappings",
                    "value": [
                      {
                        "type": "value",
                        "options": {
                          "0": {
                            "text": "unhealthy or missing",
                            "color": "orange"
                          },
                          "1": {
                            "text": "healthy"
                          }
                        }
                      }
                    ]
                  },
                  {
                    "id": "custom.cellOptions",
                    "value": {
                      "type": "color-text"
                    }
                  }
                ]
              }
            ]
          },
          "options": {
            "showHeader": true,
            "sortBy": [
              {
                "displayName": "Busy",
                "desc": true
              }
            ]
          },
          "transformations": [
            {
              "id": "merge",
              "options": {}
            },
            {
              "id": "organize",
              "options": {
                "excludeByName": {
                  "Time": true
                },
                "indexByName": {
                  "cluster": 0,
                  "node": 1,
                  "index": 2,
                  "uuid": 3,
                  "vendor": 4,
                  "model": 5,
                  "Value #A": 6,
                  "Value #B": 7,
                  "Value #C": 8,
                  "Value #D": 9,
                  "Value #E": 10,
                  "Value #F": 11,
                  "Value #G": 12
                },
                "renameByName": {
                  "cluster": "Cluster",
                  "node": "Node",
                  "index": "Index",
                  "uuid": "UUID",
                  "vendor": "Vendor",
                  "model": "Model",
                  "Value #A": "Busy",
                  "Value #B": "Held",
                  "Value #C": "Memory used",
                  "Value #D": "Memory",
                  "Value #E": "Temperature",
                  "Value #F": "Power",
                  "Value #G": "Health"
                }
              }
            }
          ]
        },
        {
          "id": 13,
          "gridPos": {
            "x": 0,
            "y": 31,
            "w": 24,
            "h": 9
          },
          "type": "table",
          "title": "Open faults, of any model",
          "description": "`xpuview faults NODE` has the cards, the jobs and advice.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (cluster, node, level) (xpuview_node_faults_open{cluster=~\"$cluster\", node=~\"$node\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))",
              "instant": true,
              "range": false,
              "format": "table"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  }
                ]
              }
            },
            "overrides": [
              {
                "matcher": {
                  "id": "byName",
                  "options": "Faults"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "none"
                  }
                ]
              }
            ]
          },
          "options": {
            "showHeader": true,
            "sortBy": [
              {
                "displayName": "Faults",
                "desc": true
              }
            ]
          },
          "transformations": [
            {
              "id": "merge",
              "options": {}
            },
            {
              "id": "organize",
              "options": {
                "excludeByName": {
                  "Time": true
                },
                "indexByName": {
                  "cluster": 0,
                  "node": 1,
                  "level": 2,
                  "Value": 3
                },
                "renameByName": {
                  "cluster": "Cluster",
                  "node": "Node",
                  "level": "Level",
                  "Value": "Faults"
                }
              }
            }
          ]
        }
      ]
    }
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: xpuview-sources-dashboard
  labels:
    app.kubernetes.io/name: xpuview
    grafana_dashboard: "1"
data:
  xpuview-sources.json: |
    {
      "uid": "xpuview-sources",
      "title": "xpuview / Exporter scrape status",
      "tags": [
        "xpuview"
      ],
      "schemaVersion": 39,
      "time": {
        "from": "now-6h",
        "to": "now"
      },
      "refresh": "1m",
      "graphTooltip": 1,
      "links": [
        {
          "type": "dashboards",
          "title": "xpuview",
          "tags": [
            "xpuview"
          ],
          "includeVars": true,
          "keepTime": true
        }
      ],
      "templating": {
        "list": [
          {
            "type": "datasource",
            "name": "datasource",
            "label": "Source",
            "query": "prometheus"
          },
          {
            "type": "query",
            "name": "cluster",
            "label": "Cluster",
            "datasource": {
              "type": "prometheus",
              "uid": "${datasource}"
            },
            "query": "label_values(xpuview_ready, cluster)",
            "refresh": 2,
            "sort": 1,
            "multi": true,
            "includeAll": true,
            "allValue": ".*",
            "current": {
              "text": "All",
              "value": "$__all"
            }
          },
          {
            "type": "query",
            "name": "node",
            "label": "Node",
            "datasource": {
              "type": "prometheus",
              "uid": "${datasource}"
            },
            "query": "label_values(xpuview_node_exact{cluster=~\"$cluster\", exported_node=\"\"}, node)",
            "refresh": 2,
            "sort": 1,
            "multi": true,
            "includeAll": true,
            "allValue": ".*",
            "current": {
              "text": "All",
              "value": "$__all"
            }
          }
        ]
      },
      "panels": [
        {
          "id": 1,
          "gridPos": {
            "x": 0,
            "y": 0,
            "w": 4,
            "h": 4
          },
          "type": "stat",
          "title": "Exporters up",
          "description": "N/A where no exporter is known.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "sum(max by (cluster, kind, name, node, state) (xpuview_source_up{cluster=~\"$cluster\", node=~\"$node\", exported_node=\"\", kind=\"exporter\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))))",
              "instant": true,
              "range": false,
              "legendFormat": "Exporters up"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "none",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  }
                ]
              }
            },
            "overrides": []
          },
          "options": {
            "reduceOptions": {
              "calcs": [
                "last"
              ],
              "values": false
            },
            "textMode": "value",
            "colorMode": "value",
            "graphMode": "none"
          }
        },
        {
          "id": 2,
          "gridPos": {
            "x": 4,
            "y": 0,
            "w": 5,
            "h": 4
          },
          "type": "stat",
          "title": "Agents up",
          "description": "N/A where no agent is known.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "sum(max by (cluster, kind, name, node, state) (xpuview_source_up{cluster=~\"$cluster\", node=~\"$node\", exported_node=\"\", kind=\"agent\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))))",
              "instant": true,
              "range": false,
              "legendFormat": "Agents up"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "none",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  }
                ]
              }
            },
            "overrides": []
          },
          "options": {
            "reduceOptions": {
              "calcs": [
                "last"
              ],
              "values": false
            },
            "textMode": "value",
            "colorMode": "value",
            "graphMode": "none"
          }
        },
        {
          "id": 3,
          "gridPos": {
            "x": 9,
            "y": 0,
            "w": 5,
            "h": 4
          },
          "type": "stat",
          "title": "Sources in trouble",
          "description": "Those that `xpuview sources` has a next step for.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "count(max by (cluster, kind, name, node, state) (xpuview_source_trouble{cluster=~\"$cluster\", node=~\"$node\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) or 0 * count(max by (cluster, kind, name, node, state) (xpuview_source_up{cluster=~\"$cluster\", node=~\"$node\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))))",
              "instant": true,
              "range": false,
              "legendFormat": "Sources in trouble"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "none",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  },
                  {
                    "color": "red",
                    "value": 1
                  }
                ]
              }
            },
            "overrides": []
          },
          "options": {
            "reduceOptions": {
              "calcs": [
                "last"
              ],
              "values": false
            },
            "textMode": "value",
            "colorMode": "value",
            "graphMode": "none"
          }
        },
        {
          "id": 4,
          "gridPos": {
            "x": 14,
            "y": 0,
            "w": 5,
            "h": 4
          },
          "type": "stat",
          "title": "Cards measured",
          "description": "Cards whose utilisation is known.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "sum(max by (cluster, node, vendor, model) (xpuview_node_cards_measured{cluster=~\"$cluster\", node=~\"$node\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))))",
              "instant": true,
              "range": false,
              "legendFormat": "Cards measured"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "none",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  }
                ]
              }
            },
            "overrides": []
          },
          "options": {
            "reduceOptions": {
              "calcs": [
                "last"
              ],
              "values": false
            },
            "textMode": "value",
            "colorMode": "value",
            "graphMode": "none"
          }
        },
        {
          "id": 5,
          "gridPos": {
            "x": 19,
            "y": 0,
            "w": 5,
            "h": 4
          },
          "type": "stat",
          "title": "Clusters silent or stale",
          "description": "Those scraped within this range whose figures are now lacking, or old.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "count(max by (cluster) (max_over_time(xpuview_ready{cluster=~\"$cluster\"}[$__range])) unless on (cluster) xpuview_stale{cluster=~\"$cluster\"} == 0) or 0 * count(max by (cluster) (max_over_time(xpuview_ready{cluster=~\"$cluster\"}[$__range])))",
              "instant": true,
              "range": false,
              "legendFormat": "Clusters silent or stale"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "none",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  },
                  {
                    "color": "red",
                    "value": 1
                  }
                ]
              }
            },
            "overrides": []
          },
          "options": {
            "reduceOptions": {
              "calcs": [
                "last"
              ],
              "values": false
            },
            "textMode": "value",
            "colorMode": "value",
            "graphMode": "none"
          }
        },
        {
          "id": 6,
          "gridPos": {
            "x": 0,
            "y": 4,
            "w": 12,
            "h": 9
          },
          "type": "table",
          "title": "In trouble",
          "description": "`xpuview sources` says why, and what to do. A node is here if it lacks readings.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "0 * max by (cluster, kind, name, node, state) (xpuview_source_trouble{cluster=~\"$cluster\", node=~\"$node\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))",
              "instant": true,
              "range": false,
              "format": "table"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  }
                ]
              }
            },
            "overrides": [
              {
                "matcher": {
                  "id": "byName",
                  "options": "Up"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "none"
                  },
                  {
                    "id": "mappings",
                    "value": [
                      {
                        "type": "value",
                        "options": {
                          "0": {
                            "text": "no",
                            "color": "orange"
                          },
                          "1": {
                            "text": "yes"
                          }
                        }
                      }
                    ]
                  },
                  {
                    "id": "custom.cellOptions",
                    "value": {
                      "type": "color-text"
                    }
                  }
                ]
              }
            ]
          },
          "options": {
            "showHeader": true,
            "sortBy": [
              {
                "displayName": "Up",
                "desc": true
              }
            ]
          },
          "transformations": [
            {
              "id": "merge",
              "options": {}
            },
            {
              "id": "organize",
              "options": {
                "excludeByName": {
                  "Time": true
                },
                "indexByName": {
                  "cluster": 0,
                  "kind": 1,
                  "name": 2,
                  "node": 3,
                  "state": 4,
                  "Value": 5
                },
                "renameByName": {
                  "cluster": "Cluster",
                  "kind": "Kind",
                  "name": "Name",
                  "node": "Node",
                  "state": "State",
                  "Value": "Up"
                }
              }
            }
          ]
        },
        {
          "id": 7,
          "gridPos": {
            "x": 12,
            "y": 4,
            "w": 12,
            "h": 9
          },
          "type": "table",
          "title": "Cards measured by node",
          "description": "Cards whose utilisation is known, out of those that the node has.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (cluster, node, vendor, model) (xpuview_node_cards_measured{cluster=~\"$cluster\", node=~\"$node\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))) / (sum by (cluster, node) (max by (cluster, node, vendor, model) (xpuview_node_cards{cluster=~\"$cluster\", node=~\"$node\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))) > 0)",
              "instant": true,
              "range": false,
              "format": "table"
            },
            {
              "refId": "B",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (cluster, node, vendor, model) (xpuview_node_cards_measured{cluster=~\"$cluster\", node=~\"$node\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))",
              "instant": true,
              "range": false,
              "format": "table"
            },
            {
              "refId": "C",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "sum by (cluster, node) (max by (cluster, node, vendor, model) (xpuview_node_cards{cluster=~\"$cluster\", node=~\"$node\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))))",
              "instant": true,
              "range": false,
              "format": "table"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  }
                ]
              }
            },
            "overrides": [
              {
                "matcher": {
                  "id": "byName",
                  "options": "Coverage"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "percentunit"
                  }
                ]
              },
              {
                "matcher": {
                  "id": "byName",
                  "options": "Measured"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "none"
                  }
                ]
              },
              {
                "matcher": {
                  "id": "byName",
                  "options": "Cards"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "none"
                  }
                ]
              }
            ]
          },
          "options": {
            "showHeader": true,
            "sortBy": [
              {
                "displayName": "Coverage",
                "desc": false
              }
            ]
          },
          "transformations": [
            {
              "id": "merge",
              "options": {}
            },
            {
              "id": "organize",
              "options": {
                "excludeByName": {
                  "Time": true
                },
                "indexByName": {
                  "cluster": 0,
                  "node": 1,
                  "Value #A": 2,
                  "Value #B": 3,
                  "Value #C": 4
                },
                "renameByName": {
                  "cluster": "Cluster",
                  "node": "Node",
                  "Value #A": "Coverage",
                  "Value #B": "Measured",
                  "Value #C": "Cards"
                }
              }
            }
          ]
        },
        {
          "id": 8,
          "gridPos": {
            "x": 0,
            "y": 13,
            "w": 12,
            "h": 9
          },
          "type": "timeseries",
          "title": "Sources that are down, by kind",
          "description": "Exporters, agents and their collectors, Prometheus, plugins, the API's lists, and nodes without readings.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "sum by (kind) (1 - max by (cluster, kind, name, node, state) (xpuview_source_up{cluster=~\"$cluster\", node=~\"$node\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))))",
              "instant": false,
              "range": true,
              "legendFormat": "{{kind}}"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "none",
              "min": 0,
              "color": {
                "mode": "palette-classic"
              },
              "custom": {
                "spanNulls": false,
                "showPoints": "auto",
                "stacking": {
                  "mode": "none"
                }
              }
            },
            "overrides": []
          },
          "options": {
            "legend": {
              "showLegend": true,
              "displayMode": "list",
              "placement": "bottom"
            },
            "tooltip": {
              "mode": "multi",
              "sort": "desc"
            }
          }
        },
        {
          "id": 9,
          "gridPos": {
            "x": 12,
            "y": 13,
            "w": 12,
            "h": 9
          },
          "type": "timeseries",
          "title": "Oldest reading or report, by kind",
          "description": "Its age when the server was scraped.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (kind) (max by (cluster, kind, name, node) (clamp_min(timestamp(xpuview_source_last_seen_timestamp_seconds{cluster=~\"$cluster\", node=~\"$node\", exported_node=\"\"}) - xpuview_source_last_seen_timestamp_seconds{cluster=~\"$cluster\", node=~\"$node\", exported_node=\"\"}, 0) and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader))))",
              "instant": false,
              "range": true,
              "legendFormat": "{{kind}}"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "s",
              "min": 0,
              "color": {
                "mode": "palette-classic"
              },
              "custom": {
                "spanNulls": false,
                "showPoints": "auto",
                "stacking": {
                  "mode": "none"
                }
              }
            },
            "overrides": []
          },
          "options": {
            "legend": {
              "showLegend": true,
              "displayMode": "list",
              "placement": "bottom"
            },
            "tooltip": {
              "mode": "multi",
              "sort": "desc"
            }
          }
        },
        {
          "id": 10,
          "gridPos": {
            "x": 0,
            "y": 22,
            "w": 24,
            "h": 9
          },
          "type": "table",
          "title": "Each source",
          "description": "As `xpuview sources -o wide`. The server and its ledger are in the next table.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (cluster, kind, name, node, state) (xpuview_source_up{cluster=~\"$cluster\", node=~\"$node\", exported_node=\"\"} and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))",
              "instant": true,
              "range": false,
              "format": "table"
            },
            {
              "refId": "B",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (cluster, kind, name, node) (clamp_min(timestamp(xpuview_source_last_seen_timestamp_seconds{cluster=~\"$cluster\", node=~\"$node\", exported_node=\"\"}) - xpuview_source_last_seen_timestamp_seconds{cluster=~\"$cluster\", node=~\"$node\", exported_node=\"\"}, 0) and on (cluster, job, instance) topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~\"$cluster\"} + 150 * (xpuview_ready + xpuview_leader)))",
              "instant": true,
              "range": false,
              "format": "table"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  }
                ]
              }
            },
            "overrides": [
              {
                "matcher": {
                  "id": "byName",
                  "options": "Up"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "none"
                  },
                  {
                    "id": "mappings",
                    "value": [
                      {
                        "type": "value",
                        "options": {
                          "0": {
                            "text": "no",
                            "color": "orange"
                          },
                          "1": {
                            "text": "yes"
                          }
                        }
                      }
                    ]
                  },
                  {
                    "id": "custom.cellOptions",
                    "value": {
                      "type": "color-text"
                    }
                  }
                ]
              },
              {
                "matcher": {
                  "id": "byName",
                  "options": "Age"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "s"
                  }
                ]
              }
            ]
          },
          "options": {
            "showHeader": true,
            "sortBy": [
              {
                "displayName": "Up",
                "desc": false
              }
            ]
          },
          "transformations": [
            {
              "id": "merge",
              "options": {}
            },
            {
              "id": "organize",
              "options": {
                "excludeByName": {
                  "Time": true
                },
                "indexByName": {
                  "cluster": 0,
                  "kind": 1,
                  "name": 2,
                  "node": 3,
                  "Value #A": 4,
                  "Value #B": 5
                },
                "renameByName": {
                  "cluster": "Cluster",
                  "kind": "Kind",
                  "name": "Name",
                  "node": "Node",
                  "Value #A": "Up",
                  "Value #B": "Age"
                }
              }
            }
          ]
        },
        {
          "id": 11,
          "gridPos": {
            "x": 0,
            "y": 31,
            "w": 8,
            "h": 9
          },
          "type": "table",
          "title": "Replicas of the server",
          "description": "Those that answered the last scrape. Other panels show the leader, or a follower whose figures are minutes newer.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "min by (cluster, instance) (xpuview_ready{cluster=~\"$cluster\"})",
              "instant": true,
              "range": false,
              "format": "table"
            },
            {
              "refId": "B",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (cluster, instance) (xpuview_leader{cluster=~\"$cluster\"})",
              "instant": true,
              "range": false,
              "format": "table"
            },
            {
              "refId": "C",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "1 - max by (cluster, instance) (xpuview_stale{cluster=~\"$cluster\"})",
              "instant": true,
              "range": false,
              "format": "table"
            },
            {
              "refId": "D",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "min by (cluster, instance) (xpuview_ledger_up{cluster=~\"$cluster\"})",
              "instant": true,
              "range": false,
              "format": "table"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "color": {
                "mode": "thresholds"
              },
              "thresholds": {
                "mode": "absolute",
                "steps": [
                  {
                    "color": "text",
                    "value": null
                  }
                ]
              }
            },
            "overrides": [
              {
                "matcher": {
                  "id": "byName",
                  "options": "Ready"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "none"
                  },
                  {
                    "id": "mappings",
                    "value": [
                      {
                        "type": "value",
                        "options": {
                          "0": {
                            "text": "no",
                            "color": "orange"
                          },
                          "1": {
                            "text": "yes"
                          }
                        }
                      }
                    ]
                  },
                  {
                    "id": "custom.cellOptions",
                    "value": {
                      "type": "color-text"
                    }
                  }
                ]
              },
              {
                "matcher": {
                  "id": "byName",
                  "options": "Role"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "none"
                  },
                  {
                    "id": "mappings",
                    "value": [
                      {
                        "type": "value",
                        "options": {
                          "0": {
                            "text": "follower"
                          },
                          "1": {
                            "text": "leader"
                          }
                        }
                      }
                    ]
                  },
                  {
                    "id": "custom.cellOptions",
                    "value": {
                      "type": "color-text"
                    }
                  }
                ]
              },
              {
                "matcher": {
                  "id": "byName",
                  "options": "Figures"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "none"
                  },
                  {
                    "id": "mappings",
                    "value": [
                      {
                        "type": "value",
                        "options": {
                          "0": {
                            "text": "stale",
                            "color": "orange"
                          },
                          "1": {
                            "text": "current"
                          }
                        }
                      }
                    ]
                  },
                  {
                    "id": "custom.cellOptions",
                    "value": {
                      "type": "color-text"
                    }
                  }
                ]
              },
              {
                "matcher": {
                  "id": "byName",
                  "options": "Ledger"
                },
                "properties": [
                  {
                    "id": "unit",
                    "value": "none"
                  },
                  {
                    "id": "mappings",
                    "value": [
                      {
                        "type": "value",
                        "options": {
                          "0": {
                            "text": "failing",
                            "color": "orange"
                          },
                          "1": {
                            "text": "ok"
                          }
                        }
                      }
                    ]
                  },
                  {
                    "id": "custom.cellOptions",
                    "value": {
                      "type": "color-text"
                    }
                  }
                ]
              }
            ]
          },
          "options": {
            "showHeader": true,
            "sortBy": [
              {
                "displayName": "Ready",
                "desc": false
              }
            ]
          },
          "transformations": [
            {
              "id": "merge",
              "options": {}
            },
            {
              "id": "organize",
              "options": {
                "excludeByName": {
                  "Time": true
                },
                "indexByName": {
                  "cluster": 0,
                  "instance": 1,
                  "Value #A": 2,
                  "Value #B": 3,
                  "Value #C": 4,
                  "Value #D": 5
                },
                "renameByName": {
                  "cluster": "Cluster",
                  "instance": "Instance",
                  "Value #A": "Ready",
                  "Value #B": "Role",
                  "Value #C": "Figures",
                  "Value #D": "Ledger"
                }
              }
            }
          ]
        },
        {
          "id": 12,
          "gridPos": {
            "x": 8,
            "y": 31,
            "w": 8,
            "h": 9
          },
          "type": "timeseries",
          "title": "Webhooks waiting",
          "description": "Those that have yet to be delivered.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "max by (cluster) (xpuview_webhooks_waiting{cluster=~\"$cluster\"})",
              "instant": false,
              "range": true,
              "legendFormat": "{{cluster}} waiting"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "none",
              "min": 0,
              "color": {
                "mode": "palette-classic"
              },
              "custom": {
                "spanNulls": false,
                "showPoints": "auto",
                "stacking": {
                  "mode": "none"
                }
              }
            },
            "overrides": []
          },
          "options": {
            "legend": {
              "showLegend": true,
              "displayMode": "list",
              "placement": "bottom"
            },
            "tooltip": {
              "mode": "multi",
              "sort": "desc"
            }
          }
        },
        {
          "id": 13,
          "gridPos": {
            "x": 16,
            "y": 31,
            "w": 8,
            "h": 9
          },
          "type": "timeseries",
          "title": "Webhook tries",
          "description": "Of all replicas together.",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "targets": [
            {
              "refId": "A",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "sum by (cluster) (rate(xpuview_webhooks_delivered_total{cluster=~\"$cluster\"}[$__rate_interval]))",
              "instant": false,
              "range": true,
              "legendFormat": "{{cluster}} delivered"
            },
            {
              "refId": "B",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "expr": "sum by (cluster) (rate(xpuview_webhooks_failed_tries_total{cluster=~\"$cluster\"}[$__rate_interval]))",
              "instant": false,
              "range": true,
              "legendFormat": "{{cluster}} failed"
            }
          ],
          "fieldConfig": {
            "defaults": {
              "noValue": "N/A",
              "unit": "ops",
              "min": 0,
              "color": {
                "mode": "palette-classic"
              },
              "custom": {
                "spanNulls": false,
                "showPoints": "auto",
                "stacking": {
                  "mode": "none"
                }
              }
            },
            "overrides": []
          },
          "options": {
            "legend": {
              "showLegend": true,
              "displayMode": "list",
              "placement": "bottom"
            },
            "tooltip": {
              "mode": "multi",
              "sort": "desc"
            }
          }
        }
      ]
    }
