# Does one step of a run. The machine needs git, accord, the coding agent and the project's tools.
# Change the driver, the resources and the variables as you like. A worker relies on the names of
# the job and the task, and on the place of result.json.

variable "repository" {
  description = "The URL of the git remote that carries the runs"
  type        = string
}

job "accord" {
  type = "batch"

  parameterized {
    payload = "required"
  }

  group "step" {
    # Each attempt costs money, so accord counts them and Nomad makes none of its own.
    restart {
      attempts = 0
      mode     = "fail"
    }
    reschedule {
      attempts  = 0
      unlimited = false
    }
    disconnect {
      replace = false
    }

    task "step" {
      driver       = "raw_exec"
      kill_timeout = "20s"

      dispatch_payload {
        file = "job.json"
      }

      config {
        command = "accord"
        args = [
          "job",
          "--url", var.repository,
          "--result", "${NOMAD_ALLOC_DIR}/data/result.json",
          "${NOMAD_TASK_DIR}/job.json",
        ]
      }

      env {
        ACCORD_LOG          = "warn"
        GIT_TERMINAL_PROMPT = "0"
        TMPDIR              = "${NOMAD_TASK_DIR}"
      }

      resources {
        cpu    = 1000
        memory = 2048
      }
    }
  }
}
