terraform {
  required_providers {
    google = { source = "registry.terraform.io/hashicorp/google" }
  }
}

variable "sandbox" {}
variable "gke_version" {}
variable "loaders" { default = 1 }

provider "google" {
  project                   = "sandbox"
  zone                      = "us-east1-b"
  poll_interval             = "1s"
  container_custom_endpoint = "${var.sandbox}/v1/"
  compute_custom_endpoint   = "${var.sandbox}/compute/v1/"
}

resource "google_container_cluster" "bench" {
  name                = "bench"
  location            = "us-east1-b"
  min_master_version  = var.gke_version
  node_version        = var.gke_version
  initial_node_count  = 2
  deletion_protection = false
}

resource "google_container_node_pool" "pools" {
  for_each   = { scylla = 4, loader = var.loaders, monitoring = 1 }
  name       = each.key
  cluster    = google_container_cluster.bench.id
  node_count = each.value
  version    = var.gke_version

  node_config {
    dynamic "taint" {
      for_each = each.key == "scylla" ? ["scylla-clusters"] : []
      content {
        key    = "role"
        value  = taint.value
        effect = "NO_SCHEDULE"
      }
    }
  }
}
