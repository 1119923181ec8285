import { execFile, execSync } from "node:child_process";
import type { Request, Response } from "express";

export async function report(req: Request, res: Response): Promise<void> {
  const name = req.params.name as string;
  // ruleid: js-command-injection, js-shell-variable
  execSync(`report ${name}`);
  // ok: js-command-injection
  execFile("report", ["--", name]);
  // ruleid: js-sql-injection, js-sql-concatenated
  await prisma.$queryRawUnsafe("SELECT * FROM reports WHERE name = '" + name + "'");
  // ok: js-sql-injection
  await prisma.$queryRawUnsafe("SELECT * FROM reports WHERE name = $1", name);
}

class Reports {
  @Get()
  list(@Query("filter") filter: string) {
    // ruleid: js-sql-injection
    this.source.query("SELECT * FROM reports WHERE " + filter);
  }

  byOwner(owner: string) {
    // ruleid: js-sql-concatenated
    this.reports.createQueryBuilder("r").where(`r.owner = '${owner}'`);
    // ok: js-sql-concatenated
    this.reports.createQueryBuilder("r").where("r.owner = :owner", { owner });
  }
}
